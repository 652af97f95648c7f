#pragma once

#include "roil/device/loops/random.hpp"
#include "roil/md/state/control.hpp"

namespace roil::md {

/// A chi-squared number of `count` degrees of freedom, from the draws with ids from 1 on.
ROIL_HD inline double chi_squared(int count, const Random& random, std::int64_t step) {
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

/// The thermostats that scale all velocities alike.
struct Rescaling {
  enum class Type { none, stochastic, chain };
  Type type = Type::none;
  /// The time between couplings, over tau.
  double interval = 0;
  Random random{};

  ROIL_HD double scale(double kinetic_energy, double thermal_energy, int freedom, std::int64_t step,
                       Chain& chain) const {
    if (type == Type::none || kinetic_energy == 0 || freedom == 0) return 1;
    const double heat = 2 * kinetic_energy / thermal_energy;
    return type == Type::chain ? by_chain(heat, freedom, chain) : stochastic(heat, freedom, step);
  }

 private:
  // In both, `heat` is twice the kinetic energy over kT, whose mean is the degrees of freedom.

  /// Bussi, Donadio and Parrinello, J. Chem. Phys. 126, 014101.
  ROIL_HD double stochastic(double heat, int freedom, std::int64_t step) const {
    const double retention = std::exp(-interval), gain = (1 - retention) / heat;
    const double along = std::sqrt(retention) + std::sqrt(gain) * random.normals(step, 0)[0];
    return std::sqrt(square(along) + gain * chi_squared(freedom - 1, random, step));
  }

  /// Martyna, Tuckerman, Tobias and Klein, Mol. Phys. 87, 1117, with time in units of tau / 2 pi.
  ROIL_HD double by_chain(double heat, int freedom, Chain& chain) const {
    constexpr int parts = 2, last = Chain::length - 1;
    const double dt = 2 * std::numbers::pi * interval / parts;
    double* v = chain.velocity;
    double scale = 1;
    const auto half_kick = [&](int link) {
      const double push = link == 0 ? heat * square(scale) / freedom - 1
                                    : (link == 1 ? freedom : 1) * square(v[link - 1]) - 1;
      const double drag = link == last ? 1 : std::exp(-v[link + 1] * dt / 4);
      v[link] = (v[link] * drag + push * dt / 2) * drag;
    };
    for (int part = 0; part < parts; ++part) {
      for (int link = last; link >= 0; --link) half_kick(link);
      scale *= std::exp(-v[0] * dt);
      for (int link = 0; link <= last; ++link) half_kick(link);
    }
    return scale;
  }
};

}  // namespace roil::md
