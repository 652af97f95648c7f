#pragma once

#include "roil/md/integrate/group_state.hpp"
#include "roil/md/integrate/kinetic_sums.hpp"

namespace roil::md {

/// Adds one group's part of KineticSums. It changes the velocities in the state.
struct SumKinetic {
  KineticEstimator estimator;
  bool with_forces;

  template <class State>
  ROIL_INLINE void apply(State& atoms, KineticSums& sums) const {
    sums.momentum += atoms.mean(atoms.v) * (atoms.total_mass() * atoms.share());
    if constexpr (!State::is_single) add_internal_virial(atoms, sums);
    if (with_forces) add_projected_forces(atoms, sums);

    auto before = atoms.vectors();
    atoms.each([&](int k) { before[k] = atoms.v[k]; });
    if (const double timestep = estimator.timestep; timestep > 0) {
      auto move = atoms.vectors();
      atoms.each([&](int k) {
        atoms.v[k] += atoms.a[k] * timestep;
        move[k] = atoms.v[k] * timestep;
      });
      constrain(atoms, move, 1 / timestep);
    }
    if (estimator.averages_velocities)
      atoms.each([&](int k) { before[k] = atoms.v[k] = (before[k] + atoms.v[k]) / 2.0; });
    add_half_of_energies(atoms, before, sums);
    add_half_of_energies(atoms, atoms.v, sums);
  }

  template <class State>
  ROIL_INLINE static void add_half_of_energies(const State& atoms, const Vec3d* v,
                                               KineticSums& sums) {
    atoms.each([&](int k) {
      sums.kinetic_energy += norm_squared(v[k]) / 4 * (1 / atoms.inverse_mass[k]);
    });
    const Vec3d velocity = atoms.mean(v);
    sums.momentum_flux.add_outer(velocity, velocity * (atoms.total_mass() * atoms.share() / 2));
  }

  template <class State>
  ROIL_INLINE static void add_internal_virial(const State& atoms, KineticSums& sums) {
    const Vec3d centre = atoms.mean(atoms.r);
    atoms.each([&](int k) {
      const Vec3d arm = (atoms.r[k] - centre) / 2.0, force = atoms.a[k] / atoms.inverse_mass[k];
      sums.internal_virial.add_outer(arm, force);
      sums.internal_virial.add_outer(force, arm);
    });
  }

  /// The largest force and FIRE's sums, once the forces along the constraints are projected out.
  template <class State>
  ROIL_INLINE static void add_projected_forces(const State& atoms, KineticSums& sums) {
    auto projected = atoms.vectors();
    atoms.each([&](int k) { projected[k] = atoms.a[k]; });
    atoms.project(projected);
    atoms.each([&](int k) {
      const Vec3d force = projected[k] / atoms.inverse_mass[k];
      sums.power += dot(force, atoms.v[k]);
      sums.acceleration_squared += dot(force, projected[k]);
      atoms.task.control->largest_force.offer(static_cast<float>(norm(force)), atoms.id(k));
    });
  }
};

}  // namespace roil::md
