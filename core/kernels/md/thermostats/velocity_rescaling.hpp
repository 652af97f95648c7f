#pragma once

#include <cmath>

#include "roil/md/thermostats/thermostat.hpp"

namespace roil::md {

/// Stochastic velocity rescaling. With c = exp(-interval / tau), and N degrees of freedom, the
/// kinetic energy K becomes (sqrt(c K) + sqrt((1 - c) kT / 2) R)^2 + (1 - c) kT / 2 S. R is a
/// standard normal number, and S the sum of the squares of N - 1 more.
struct VelocityRescaling {
  static constexpr ThermostatInfo info{
      .name = "v-rescale",
      .description = "stochastic velocity rescaling",
      .citation = "G. Bussi, D. Donadio and M. Parrinello, J. Chem. Phys. 126, 014101 (2007)"};
  static constexpr double couplings_per_tau = 5;

  double tau;

  explicit VelocityRescaling(const Thermostat& settings) : tau(settings.tau) {}

  ROIL_HD double scale(const ScalingInput& input, ThermostatState& /*state*/) const {
    const double retention = std::exp(-(input.interval / tau)),
                 gain = (1 - retention) / input.reduced_energy;
    const double along =
        std::sqrt(retention) + std::sqrt(gain) * input.random.normals(input.step, 0)[0];
    return std::sqrt(square(along) +
                     gain * chi_squared(input.degrees_of_freedom - 1, input.random, input.step));
  }

 private:
  /// The sum of the squares of `count` standard normal numbers, from the draws with ids from 1 on.
  ROIL_HD static double chi_squared(int count, const Random& random, std::int64_t step) {
    if (count < 2) return count * square<double>(random.normals(step, 1)[0]);
    // Twice a gamma variate, after Marsaglia and Tsang, ACM Trans. Math. Softw. 26, 363.
    const double d = count / 2.0 - 1.0 / 3, c = 1 / std::sqrt(9 * d);
    for (std::uint32_t id = 1;; id += 2) {
      const double x = random.normals(step, id)[0];
      const double u = Random::uniform(random.words(step, id + 1)[0]);
      const double v = square(1 + c * x) * (1 + c * x);
      if (v > 0 && std::log(u) < x * x / 2 + d * (1 - v + std::log(v))) return 2 * d * v;
    }
  }
};

}  // namespace roil::md
