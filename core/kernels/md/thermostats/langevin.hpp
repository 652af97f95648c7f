#pragma once

#include <cmath>

#include "roil/md/thermostats/thermostat.hpp"

namespace roil::md {

/// Langevin dynamics with the friction 1 / tau. Friction and noise act in the middle of each move,
/// which samples positions well even at long steps.
struct LangevinThermostat {
  static constexpr ThermostatInfo info{
      .name = "langevin",
      .description = "Langevin dynamics in the middle scheme",
      .citation = "Z. Zhang et al., J. Phys. Chem. A 123, 6056 (2019)"};

  double tau;

  explicit LangevinThermostat(const Thermostat& settings) : tau(settings.tau) {}

  FrictionStep friction_step(double timestep) const {
    return {timestep, std::exp(-timestep / tau)};
  }
};

}  // namespace roil::md
