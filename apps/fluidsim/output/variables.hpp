#pragma once

// The quantities that fields and samples can write, by name and in the deck's units.

#include <string>
#include <vector>

#include "roil/fluidsim/setup/setup.hpp"

namespace roil::fluidsim {

/// A quantity of the flow if it has `of_cell`, a scalar if it has `scalar`, and otherwise the flags
/// of the solid cells.
struct Variable {
  std::string name;
  int components = 1;
  /// Gives the value in the solver's units. A single component is in `x`.
  Vec3d (*of_cell)(const flow::CellValues&) = nullptr;
  /// What is written is the value times `unit`, plus `offset`.
  double unit = 1, offset = 0;
  /// An index into `Setup::scalars`, or -1.
  int scalar = -1;
};

/// The key `write`, which `choose_variables` reads.
deck::Key write_key();

/// Whether outputs use this name for something else, so that a passive scalar can't have it.
bool is_reserved_name(const std::string& name);

/// All that the flow has: velocity and pressure first, and the scalars last.
std::vector<Variable> all_variables(const Setup& setup);

/// Velocity and pressure, and then the variables that `keys["write"]` names, or else all scalars.
/// If a mean is among them, the engine is set up to keep running means. Throws InputError.
std::vector<Variable> choose_variables(Setup& setup, const deck::Value& keys);

/// For each variable, all components of the first cell, then of the second, and so on. `Cells` is a
/// region, a list of cells or a list of points, in one of the flow's boxes.
template <class Real, class Cells>
std::vector<std::vector<Real>> read_variables(const Setup& setup, flow::Readout& engine,
                                              const std::vector<Variable>& variables,
                                              const Cells& cells, int box = 0);

}  // namespace roil::fluidsim
