#pragma once

#include "roil/model/pair_potential.hpp"

namespace roil::pair {

/// E = depth (x^2 - 2 x), with x = exp(-alpha (r - r0)).
struct Morse {
  static constexpr std::string_view name = "morse";
  static constexpr std::array parameters = {
      Parameter{"depth", "kJ/mol", "the depth of the well", Parameter::Sign::not_negative},
      Parameter{"alpha", "/nm", "one over the width of the well"},
      Parameter{"r0", "nm", "the distance of the minimum"}};

  double depth, alpha, r0;

  Point at(double r, double /*cutoff*/) const {
    const double x = std::exp(-alpha * (r - r0));
    return {depth * x * (x - 2), 2 * alpha * depth * x * (x - 1)};
  }
};

}  // namespace roil::pair
