#pragma once

#include "roil/model/molecules/pair_potentials/lennard_jones.hpp"
#include "roil/model/pair_potential.hpp"

namespace roil::pair {

/// The repulsive part of the Lennard-Jones potential, cut at its minimum and shifted to zero there
/// (Weeks, Chandler and Andersen, J. Chem. Phys. 54, 5237 (1971)).
struct Wca {
  static constexpr std::string_view name = "wca";
  static constexpr std::array parameters = {
      Parameter{"epsilon", "kJ/mol", "the energy at a distance of sigma"},
      Parameter{"sigma", "nm", "the size of a bead"}};

  double epsilon, sigma;

  double range() const { return std::pow(2, 1.0 / 6) * sigma; }
  SigmaEpsilon lennard_jones() const { return {sigma, epsilon}; }

  Point at(double r, double cutoff) const {
    const Point full = LennardJones{epsilon, sigma}.at(r, cutoff);
    return {full.energy + epsilon, full.force};
  }
};

}  // namespace roil::pair
