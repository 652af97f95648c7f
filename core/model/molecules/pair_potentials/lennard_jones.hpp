#pragma once

#include "roil/model/molecules/mixing.hpp"
#include "roil/model/pair_potential.hpp"

namespace roil::pair {

/// E = 4 epsilon ((sigma / r)^12 - (sigma / r)^6).
struct LennardJones {
  static constexpr std::string_view name = "lennard-jones";
  static constexpr std::array parameters = {
      Parameter{"epsilon", "kJ/mol", "the depth of the well", Parameter::Sign::not_negative},
      Parameter{"sigma", "nm", "the distance at which the potential is zero",
                Parameter::Sign::not_negative}};

  double epsilon, sigma;

  SigmaEpsilon lennard_jones() const { return {sigma, epsilon}; }

  Point at(double r, double /*cutoff*/) const {
    const double x = std::pow(sigma / r, 6);
    return {4 * epsilon * x * (x - 1), 24 * epsilon * x * (2 * x - 1) / r};
  }
};

}  // namespace roil::pair
