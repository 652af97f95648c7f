// PME's spreading and gathering on the CPU.

#include "roil/device/parallel_for.hpp"
#include "roil/md/forces/pme/pme.hpp"
#include "roil/md/forces/pme/stencil.hpp"

namespace roil::md {
namespace {

/// Adds to the planes of x from `begin` to `end` only, so that no two threads add to one point.
template <int Order, class Real>
void spread_slab(const MeshTask<Real>& task, int begin, int end) {
  const Vec3<int> size = task.size;
  const auto is_in_slab = [&](int plane) {
    const int wrapped = wrap_index(plane, size.x);
    return wrapped >= begin && wrapped < end;
  };
  for (int slot = 0; slot < task.atoms.slots; ++slot) {
    const Particle<Real> particle = task.atoms.particle[slot];
    if (particle.charge == 0) continue;
    const auto first = static_cast<int>(dot(task.cell->reciprocal[0], particle.r) * size.x);
    // A quick test for atoms that miss the slab. It spares a plane on each side, since `first` was
    // truncated and not rounded down.
    if (wrap_index(first + Order - begin, size.x) > end - begin + Order) continue;
    const Stencil<Real, Order> stencil(particle.r, *task.cell, size);
    for (int i = 0; i < Order; ++i) {
      if (!is_in_slab(stencil.x.first + i)) continue;
      const GridPlane<Order> plane(stencil.first(), i, size);
      stencil.spread_plane(i, particle.charge, [&](int j, int k, Real share) {
        task.charge_grid[plane(j, k)] += share;
      });
    }
  }
}

template <int Order, class Real>
void gather_atom(const MeshTask<Real>& task, int slot) {
  const Particle<Real> particle = task.atoms.particle[slot];
  if (particle.charge == 0) return;
  const Stencil<Real, Order> stencil(particle.r, *task.cell, task.size);
  Vec3<Real> gradient{};
  for (int i = 0; i < Order; ++i) {
    const GridPlane<Order> plane(stencil.first(), i, task.size);
    gradient += stencil.gradient_in_plane(
        i, [&](int j, int k) { return task.potential_grid[plane(j, k)]; });
  }
  task.atoms.force.for_this_thread().add(
      slot, mesh_force(gradient, particle.charge, *task.cell, task.size));
}

}  // namespace

template <class Real>
void CpuMesh<Real>::spread(Stream& stream, const MeshTask<Real>& task) {
  detail::Launch launch(stream, "spread");
#pragma omp parallel
  {
    const int thread = omp_get_thread_num(), threads = omp_get_num_threads();
    with_order(task.order, [&](auto order) {
      spread_slab<order()>(task, task.size.x * thread / threads,
                           task.size.x * (thread + 1) / threads);
    });
  }
  launch.finish();
}

template <class Real>
void CpuMesh<Real>::gather(Stream& stream, const MeshTask<Real>& task) {
  with_order(task.order, [&](auto order) {
    parallel_for(stream, "gather", task.atoms.slots,
                 [&](int slot) { gather_atom<decltype(order)::value>(task, slot); });
  });
}

template struct CpuMesh<float>;
template struct CpuMesh<double>;

}  // namespace roil::md
