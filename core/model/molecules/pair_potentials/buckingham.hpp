#pragma once

#include "roil/model/pair_potential.hpp"

namespace roil::pair {

/// E = a exp(-r / rho) - c / r^6.
struct Buckingham {
  static constexpr std::string_view name = "buckingham";
  static constexpr std::array parameters = {
      Parameter{"a", "kJ/mol", "the strength of the repulsion", Parameter::Sign::not_negative},
      Parameter{"rho", "nm", "the length over which the repulsion decays"},
      Parameter{"c", "kJ/mol nm^6", "the strength of the attraction", Parameter::Sign::any}};

  double a, rho, c;

  Point at(double r, double /*cutoff*/) const {
    const double repulsion = a * std::exp(-r / rho), attraction = c / std::pow(r, 6);
    return {repulsion - attraction, repulsion / rho - 6 * attraction / r};
  }
};

}  // namespace roil::pair
