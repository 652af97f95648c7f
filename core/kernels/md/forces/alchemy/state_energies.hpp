#pragma once

#include <vector>

#include "roil/model/molecules/alchemy/lambdas.hpp"

namespace roil::md {

/// One configuration's potential energy in all alchemical states, with the dispersion correction.
struct StateEnergies {
  /// At the present lambdas.
  double potential = 0;
  /// For each state, its potential energy less `potential`.
  std::vector<double> differences;
  /// The derivatives of `potential` by the lambdas.
  Lambdas dhdl;
  /// The dispersion correction's part of `dhdl.vdw`.
  double dispersion_dhdl = 0;
  /// Zero in vacuum.
  double volume = 0;
};

}  // namespace roil::md
