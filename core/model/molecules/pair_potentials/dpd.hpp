#pragma once

#include "roil/model/pair_potential.hpp"

namespace roil::pair {

/// The conservative force of dissipative particle dynamics: F = a (1 - r / cutoff).
struct Dpd {
  static constexpr std::string_view name = "dpd";
  static constexpr std::array parameters = {
      Parameter{"a", "kJ/mol/nm", "the force at a full overlap", Parameter::Sign::any}};

  double a;

  Point at(double r, double cutoff) const {
    const double weight = 1 - r / cutoff;
    return {a * cutoff * weight * weight / 2, a * weight};
  }
};

}  // namespace roil::pair
