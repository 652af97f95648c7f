#pragma once

// Combination rules for Lennard-Jones parameters.

#include <cmath>

#include "roil/model/molecules/topology.hpp"

namespace roil {

struct SigmaEpsilon {
  double sigma = 0, epsilon = 0;
};

/// The rules of LAMMPS's `pair_modify mix`. `arithmetic` is Lorentz-Berthelot, and `sixth_power` is
/// Waldman-Hagler.
enum class Mixing { geometric, arithmetic, sixth_power };

inline SigmaEpsilon mix(SigmaEpsilon a, SigmaEpsilon b, Mixing rule) {
  const double epsilon = std::sqrt(a.epsilon * b.epsilon);
  if (rule == Mixing::arithmetic) return {(a.sigma + b.sigma) / 2, epsilon};
  if (rule == Mixing::geometric) return {std::sqrt(a.sigma * b.sigma), epsilon};
  const double mean = (std::pow(a.sigma, 6) + std::pow(b.sigma, 6)) / 2;
  if (mean == 0) return {};
  return {std::pow(mean, 1.0 / 6), epsilon * std::pow(a.sigma * b.sigma, 3) / mean};
}

/// c6 = 4 epsilon sigma^6 and c12 = 4 epsilon sigma^12.
inline LennardJones coefficients(SigmaEpsilon pair) {
  const double sigma6 = std::pow(pair.sigma, 6);
  return {4 * pair.epsilon * sigma6, 4 * pair.epsilon * sigma6 * sigma6};
}

constexpr LennardJones scaled(LennardJones pair, double factor) {
  return {pair.c6 * factor, pair.c12 * factor};
}

}  // namespace roil
