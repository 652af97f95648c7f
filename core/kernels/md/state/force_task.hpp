#pragma once

#include <cstdint>

#include "roil/device/loops/parallel_sum.hpp"
#include "roil/device/parallel_for.hpp"
#include "roil/md/state/atoms.hpp"
#include "roil/md/state/control.hpp"

namespace roil::md {

/// One atom's part of the energy and of the virial.
struct Share {
  double energy;
  Symmetric<double> virial;

  ROIL_INLINE void add(Share more, double weight) {
    using Parts = Components<Share>;
    for (int k = 0; k < Parts::count; ++k) {
      atomic_add(Parts::of(*this) + k, weight * Parts::of(more)[k]);
    }
  }
};

/// What the kernels of one evaluation of the forces work on.
template <class Real>
struct ForceTask {
  AtomsView<Real> atoms;
  Control<Real>* control;
  /// The step's place in its graph.
  int offset;
  Tally tally;
  /// By slot. Null unless they are wanted.
  Share* shares;

  ROIL_INLINE std::int64_t step() const { return control->clock.step + offset; }
};

/// Calls `body.apply<Summing>(index, sums)`. The compiler drops all that only feeds unread sums.
template <class Body>
struct MaybeSumming {
  Body body;

  ROIL_INLINE void operator()(int index) const {
    PotentialSums unused{};
    body.template apply<false>(index, unused);
  }
  ROIL_INLINE void operator()(int index, PotentialSums& sums) const {
    body.template apply<true>(index, sums);
  }
};

/// Runs a force kernel, and adds up a branch's energies and virial if the task asks for them.
template <class Real, class Body>
void for_each_tallying(Stream& stream, const char* name, int count, const ForceTask<Real>& task,
                       Branch branch, const Body& body) {
  if (task.tally == Tally::nothing)
    return parallel_for(stream, name, count, MaybeSumming<Body>{body});
  parallel_sum(stream, name, count, &task.control->potential[branch], MaybeSumming<Body>{body});
}

}  // namespace roil::md
