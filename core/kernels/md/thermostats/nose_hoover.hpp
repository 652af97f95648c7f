#pragma once

#include <cmath>
#include <numbers>

#include "roil/md/thermostats/thermostat.hpp"

namespace roil::md {

/// A chain of three Nosé-Hoover thermostats. Time is in units of tau / 2 pi, in which the first
/// one's mass is N kT for N degrees of freedom, and that of the others is kT.
struct NoseHooverChain {
  static constexpr ThermostatInfo info{
      .name = "nose-hoover",
      .description = "a Nosé-Hoover chain",
      .citation = "G. J. Martyna et al., Mol. Phys. 87, 1117 (1996)",
      .draws_random_numbers = false,
      .needs_positive_temperature = true,
      .oscillates = true};
  static constexpr double couplings_per_tau = 40;

  double tau;

  explicit NoseHooverChain(const Thermostat& settings) : tau(settings.tau) {}

  /// The state holds the chain's velocities, which a Trotter splitting takes over the interval.
  ROIL_HD double scale(const ScalingInput& input, ThermostatState& state) const {
    constexpr int substeps = 2, last = ThermostatState::size - 1;
    const double dt = 2 * std::numbers::pi * (input.interval / tau) / substeps;
    const int freedom = input.degrees_of_freedom;
    double* v = state.values;
    double factor = 1;
    const auto half_kick = [&](int link) {
      const double acceleration = link == 0 ? input.reduced_energy * square(factor) / freedom - 1
                                            : (link == 1 ? freedom : 1) * square(v[link - 1]) - 1;
      const double drag = link == last ? 1 : std::exp(-v[link + 1] * dt / 4);
      v[link] = (v[link] * drag + acceleration * dt / 2) * drag;
    };
    for (int substep = 0; substep < substeps; ++substep) {
      for (int link = last; link >= 0; --link) half_kick(link);
      factor *= std::exp(-v[0] * dt);
      for (int link = 0; link <= last; ++link) half_kick(link);
    }
    return factor;
  }
};

}  // namespace roil::md
