#include "roil/device/loops/parallel_sum.hpp"
#include "roil/md/integrate/group_state.hpp"
#include "roil/md/integrate/kinetic_sums.hpp"

namespace roil::md {
namespace {

struct Measure {
  Timing timing;
  bool with_forces;

  template <class Moving>
  ROIL_INLINE void apply(Moving& atoms, KineticSums& sums) const {
    sums.momentum += atoms.mean(atoms.v) * atoms.total_mass();
    if constexpr (Moving::size > 1) add_internal_virial(atoms, sums);
    if (with_forces) add_free_forces(atoms, sums);

    Vec3d before[Moving::size];
    atoms.each([&](int k) { before[k] = atoms.v[k]; });
    if (const double timestep = timing.timestep; timestep > 0) {
      Vec3d move[Moving::size];
      atoms.each([&](int k) {
        atoms.v[k] += atoms.a[k] * timestep;
        move[k] = atoms.v[k] * timestep;
      });
      atoms.constrain(move, 1 / timestep);
    }
    if (timing.at_step)
      atoms.each([&](int k) { before[k] = atoms.v[k] = (before[k] + atoms.v[k]) / 2.0; });
    add_half_of_energies(atoms, before, sums);
    add_half_of_energies(atoms, atoms.v, sums);
  }

  template <class Moving>
  ROIL_INLINE static void add_half_of_energies(const Moving& atoms, const Vec3d* v,
                                               KineticSums& sums) {
    atoms.each([&](int k) {
      sums.kinetic_energy += norm_squared(v[k]) / 4 * (1 / atoms.inverse_mass[k]);
    });
    const Vec3d velocity = atoms.mean(v);
    sums.momentum_flux.add_outer(velocity, velocity * (atoms.total_mass() / 2));
  }

  template <class Moving>
  ROIL_INLINE static void add_internal_virial(const Moving& atoms, KineticSums& sums) {
    const Vec3d centre = atoms.mean(atoms.r);
    atoms.each([&](int k) {
      const Vec3d arm = (atoms.r[k] - centre) / 2.0, force = atoms.a[k] / atoms.inverse_mass[k];
      sums.internal_virial.add_outer(arm, force);
      sums.internal_virial.add_outer(force, arm);
    });
  }

  /// Of the forces that the constraints leave.
  template <class Moving>
  ROIL_INLINE static void add_free_forces(const Moving& atoms, KineticSums& sums) {
    Vec3d free[Moving::size];
    atoms.each([&](int k) { free[k] = atoms.a[k]; });
    atoms.projection()(free);
    atoms.each([&](int k) {
      const Vec3d force = free[k] / atoms.inverse_mass[k];
      sums.power += dot(force, atoms.v[k]);
      sums.acceleration_squared += dot(force, free[k]);
      atoms.task.control->largest_force.offer(static_cast<float>(norm(force)), atoms.id(k));
    });
  }
};

}  // namespace

template <class Real>
void measure(Stream& stream, const StepTask<Real>& task, Timing timing, bool with_forces) {
  const auto launch = [&](const auto& body) {
    parallel_sum(stream, "measure", task.groups.kinds.total, &task.control->kinetic, body);
  };
  if (task.groups.all_single())
    return launch(ForGroup<Real, Measure, true>{task, {timing, with_forces}});
  launch(ForGroup<Real, Measure>{task, {timing, with_forces}});
}

template void measure(Stream&, const StepTask<float>&, Timing, bool);
template void measure(Stream&, const StepTask<double>&, Timing, bool);

}  // namespace roil::md
