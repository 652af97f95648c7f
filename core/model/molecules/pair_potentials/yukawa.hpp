#pragma once

#include "roil/model/pair_potential.hpp"

namespace roil::pair {

/// The screened Coulomb potential, E = a exp(-kappa r) / r.
struct Yukawa {
  static constexpr std::string_view name = "yukawa";
  static constexpr std::array parameters = {
      Parameter{"a", "kJ/mol nm", "the strength; a positive one repels", Parameter::Sign::any},
      Parameter{"kappa", "/nm", "one over the screening length", Parameter::Sign::not_negative}};

  double a, kappa;

  Point at(double r, double /*cutoff*/) const {
    const double energy = a * std::exp(-kappa * r) / r;
    return {energy, energy * (kappa + 1 / r)};
  }
};

}  // namespace roil::pair
