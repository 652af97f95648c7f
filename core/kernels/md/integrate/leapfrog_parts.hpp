#pragma once

// The parts of a leapfrog step, for one group of atoms: v += a dt, and then r += v dt.

#include "roil/device/loops/random.hpp"
#include "roil/md/integrate/group_state.hpp"
#include "roil/md/integrate/leapfrog.hpp"

namespace roil::md {

/// Applies Control::coupling's part for all velocities if the step is `coupled`, and then the
/// forces.
template <class State>
ROIL_INLINE void kick(State& atoms, const Leapfrog& settings, bool coupled) {
  const Coupling& coupling = atoms.task.control->coupling;
  if (coupled) {
    atoms.each(
        [&](int k) { atoms.v[k] = (atoms.v[k] - coupling.drift) * coupling.velocity_scale; });
  }
  atoms.each([&](int k) { atoms.v[k] += atoms.a[k] * settings.timestep; });
  if (settings.speed_limit > 0) limit_speed(atoms, settings.speed_limit);
}

/// Friction and noise act in the middle of the move (Zhang et al., J. Phys. Chem. A 123, 6056):
/// half of it is made with the velocity before them, and half with the velocity after. Returns the
/// kinetic energy that they add.
template <class State>
ROIL_INLINE double move_with_friction(State& atoms, const Leapfrog& settings, double retention,
                                      const Ramp& thermal_energy, Vec3d* move) {
  const Random random{atoms.task.control->parameters.seed, settings.noise_stream};
  const std::int64_t step = atoms.task.control->clock.step + atoms.task.offset;
  const double gain = thermal_energy.at(step) * (1 - square(retention));
  auto change = atoms.vectors();
  atoms.each([&](int k) {
    const auto normal = random.normals(step, atoms.id(k));
    const float deviation = std::sqrt(static_cast<float>(gain * atoms.inverse_mass[k]));
    Vec3d noise = (Vec3<float>{normal[0], normal[1], normal[2]} * deviation).as<double>();
    if (settings.is_planar) noise.z = 0;
    change[k] = noise - atoms.v[k] * (1 - retention);
  });
  // What the velocities have along the constraints passes unchanged, and `constrain` removes it.
  atoms.project(change);
  double heat = 0;
  atoms.each([&](int k) {
    const Vec3d middle = atoms.v[k] + change[k] / 2.0;
    heat += dot(change[k], middle) / atoms.inverse_mass[k];
    move[k] = middle * settings.timestep;
    atoms.v[k] += change[k];
  });
  return heat;
}

/// The velocities at the positions' own time: the lagging ones after half a kick, projected onto
/// the constraints.
template <class State>
ROIL_INLINE void find_velocities_on_step(const State& atoms, double timestep, Vec3d* velocities) {
  atoms.each([&](int k) { velocities[k] = atoms.v[k] + atoms.a[k] * (timestep / 2); });
  atoms.project(velocities);
}

}  // namespace roil::md
