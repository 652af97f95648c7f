#pragma once

#include <numbers>

#include "roil/model/pair_potential.hpp"

namespace roil::pair {

/// E = a (1 + cos(pi r / cutoff)). It stays finite, so it can push overlapping atoms apart.
struct Soft {
  static constexpr std::string_view name = "soft";
  static constexpr std::array parameters = {
      Parameter{"a", "kJ/mol", "half the energy of a full overlap", Parameter::Sign::any}};

  double a;

  Point at(double r, double cutoff) const {
    const double k = std::numbers::pi / cutoff;
    return {a * (1 + std::cos(k * r)), a * k * std::sin(k * r)};
  }
};

}  // namespace roil::pair
