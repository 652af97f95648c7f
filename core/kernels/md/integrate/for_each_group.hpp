#pragma once

// Launches the integrator's kernels. A body has `apply(state, sums...)`, which is written once for
// GroupState and NetworkState. It is not called once the clock has halted.

#include "roil/device/loops/parallel_sum.hpp"
#include "roil/device/parallel_for.hpp"
#include "roil/md/integrate/network_state.hpp"

namespace roil::md {

/// Where all groups are `Single` atoms, the kernel needs a quarter of the registers.
template <class Real, class Body, bool Single = false>
struct ApplyToGroup {
  StepTask<Real> task;
  Body body;

  template <class... More>
  ROIL_INLINE void operator()(int index, More&... more) const {
    if (task.control->clock.halted(task.offset)) return;
    const auto work = [&](auto shape, UpdateGroup group) {
      GroupState<decltype(shape), Real> state(shape, task, group);
      body.apply(state, more...);
    };
    if constexpr (Single) {
      work(ShakeCluster<1>{}, task.groups.groups[index]);
    } else {
      task.groups.visit(index, work);
    }
  }
};

/// With `Sums`, it stores those of each network in NetworksView::sums.
template <class Real, class Body, class... Sums>
struct ApplyToNetwork {
  StepTask<Real> task;
  Body body;

  ROIL_INLINE void operator()(int network) const { apply(network, Sums{}...); }

  ROIL_INLINE void apply(int network, Sums... sums) const {
    if (!task.control->clock.halted(task.offset)) {
      NetworkState<Real> state(task, network);
      body.apply(state, sums...);
    }
    (store(network, sums), ...);
  }

  template <class T>
  ROIL_INLINE void store(int network, T& sums) const {
    static_assert(Components<T>::count <= NetworksView<Real>::max_sums);
    double* stored = task.networks.sums + network * Components<T>::count;
    for (int part = 0; part < Components<T>::count; ++part) {
      const double sum = Block::sum(Components<T>::of(sums)[part]);
      if (Block::is_first()) stored[part] = sum;
    }
  }
};

template <class Sums>
struct AddUpNetworks {
  const double* stored;

  ROIL_HD void operator()(int network, Sums& sums) const {
    using Parts = Components<Sums>;
    for (int part = 0; part < Parts::count; ++part)
      Parts::of(sums)[part] += stored[network * Parts::count + part];
  }
};

/// `launch(body)` runs the kernel over the small groups. A `Hot` one has a form for single atoms.
template <bool Hot, class... Sums, class Real, class Body, class Launch>
void apply_to_groups_and_networks(Stream& stream, const StepTask<Real>& task, const Body& body,
                                  Launch launch) {
  if (Hot && task.groups.all_single()) {
    launch(ApplyToGroup<Real, Body, Hot>{task, body});
  } else {
    launch(ApplyToGroup<Real, Body>{task, body});
  }
  const NetworksView<Real>& networks = task.networks;
  const ApplyToNetwork<Real, Body, Sums...> apply{task, body};
  using Solver = NetworkSolver<Real>;
  for_each_block(stream, "large networks", 0, networks.large, networks.most_in_large,
                 Solver::scratch_bytes(networks.most_in_large), apply);
  for_each_block(stream, "small networks", networks.large, networks.count, 1,
                 Solver::scratch_bytes(networks.most_in_small), apply);
}

template <bool Hot = false, class Real, class Body>
void for_each_group(Stream& stream, const char* name, const StepTask<Real>& task,
                    const Body& body) {
  apply_to_groups_and_networks<Hot>(stream, task, body, [&](const auto& apply) {
    parallel_for(stream, name, task.groups.kinds.total, apply);
  });
}

/// The same, and adds the body's sums to `*total`.
template <bool Hot = false, class Real, class Sums, class Body>
void sum_over_groups(Stream& stream, const char* name, const StepTask<Real>& task, Sums* total,
                     const Body& body) {
  apply_to_groups_and_networks<Hot, Sums>(stream, task, body, [&](const auto& apply) {
    parallel_sum(stream, name, task.groups.kinds.total, total, apply);
  });
  parallel_sum(stream, "add up networks", task.networks.count, total,
               AddUpNetworks<Sums>{task.networks.sums});
}

}  // namespace roil::md
