#pragma once

// The quantities that fields and samples can hold, by name and in the deck's units.

#include <functional>
#include <string>
#include <vector>

#include "roil/fluidsim/setup/setup.hpp"

namespace roil::fluidsim {

struct Variable {
  std::string name;
  int components = 1;
  /// For a quantity of the flow, in lattice units. A single number is in `x`.
  Vec3d (*of_cell)(const flow::CellValues&) = nullptr;
  double unit = 1, base = 0;
  /// An index into `Setup::scalars`. With neither this nor `of_cell`, it is the mask of solids.
  int scalar = -1;
};

/// Whether a passive scalar can't have this name.
bool is_reserved(const std::string& name);

/// Velocity and pressure, then those that `keys["write"]` names or else all scalars. Asking for a
/// mean has the engine keep them. Throws InputError.
std::vector<Variable> choose_variables(Setup& setup, const deck::Value& keys);

/// For each variable, all components of the first cell, then of the second, and so on. `Cells` is a
/// region, or a list of cells or of points.
template <class Real, class Cells>
std::vector<std::vector<Real>> read_variables(const Setup& setup, flow::Readout& engine,
                                              const std::vector<Variable>& variables,
                                              const Cells& cells);

}  // namespace roil::fluidsim
