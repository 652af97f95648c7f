#pragma once

// A heat reservoir on the device: which atoms it holds, and how it changes their velocities.

#include <limits>

#include "roil/md/integrate/leapfrog_parts.hpp"
#include "roil/md/neighbors/occupied_region.hpp"

namespace roil::md {

/// A rectangular region that repeats with the box.
struct Region {
  static constexpr double unlimited = std::numeric_limits<double>::infinity();

  Vec3d low{}, extent{unlimited, unlimited, unlimited};

  template <class Real>
  ROIL_INLINE bool holds(Vec3d r, const Cell<Real>& cell) const {
    if (extent == Vec3d{unlimited, unlimited, unlimited}) return true;
    const Vec3d d =
        Position{r - low, image_in_brick(r - low, cell.box, cell.periodic, {})}.wrapped(cell.box);
    const auto within = [](double x, double end) {
      return end == unlimited || (x >= 0 && x < end);
    };
    return within(d.x, extent.x) && within(d.y, extent.y) && within(d.z, extent.z);
  }
};

/// Sums over the atoms that a reservoir holds.
struct ReservoirSums {
  /// The kinetic energy as temperatures count it, and that of the velocities on the step.
  double kinetic_energy, kinetic_energy_on_step;
  /// The momentum is on the step too.
  Vec3d momentum, force;
  double mass, degrees_of_freedom;

  /// What is left of a kinetic energy, and of the degrees of freedom, without the centre of mass.
  ROIL_HD double internal(double energy) const {
    return mass > 0 ? greater(energy - norm_squared(momentum) / (2 * mass), 0.0) : 0;
  }
  ROIL_HD int internal_freedom() const {
    return greater(static_cast<int>(degrees_of_freedom) - 3, 0);
  }
};

/// Multiplies the velocities on the step, relative to the centre of mass, by 1 + gain. That keeps
/// the momentum.
struct InternalScaling {
  double gain;
  /// Those of the centre of mass.
  Vec3d velocity, acceleration;

  /// Leapfrog conserves not the energy but that plus dt^2 (v U'' v / 12 - m a^2 / 24), so a scaling
  /// would put in more than the kinetic energy that it adds. Moving each atom by gain dt^2 a / 6
  /// cancels the excess. This is the leading term of the correction in the eHEX algorithm
  /// (Wirnsberger, Frenkel and Dellago, J. Chem. Phys. 143, 124104), and is added to `move`.
  template <class State>
  ROIL_INLINE void apply(State& atoms, double timestep, Vec3d* move) const {
    auto on_step = atoms.vectors(), projected = atoms.vectors();
    find_velocities_on_step(atoms, timestep, on_step);
    atoms.each([&](int k) { projected[k] = atoms.a[k]; });
    atoms.project(projected);
    atoms.each([&](int k) {
      atoms.v[k] += (on_step[k] - velocity) * gain;
      move[k] += (projected[k] - acceleration) * (gain * square(timestep) / 6);
    });
  }
};

struct DeviceReservoir {
  Region region;
  /// kT of its thermostat.
  Ramp thermal_energy;
  /// A reservoir either gives friction and noise in each step, or scales velocities in coupled
  /// ones.
  bool has_friction;
  double retention;
  /// Whoever reads them sets them back to zero.
  ReservoirSums sums;
  InternalScaling scaling;
  ThermostatState thermostat;
  /// Set where a source or a sink could not exchange its heat.
  bool is_refused;
};

}  // namespace roil::md
