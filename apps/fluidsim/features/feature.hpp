#pragma once

// A feature is all that fluidsim knows of one thing that a deck can ask for, such as bodies or
// tracers. Each has a file below features/, and a line in features/features.cpp.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "roil/driver/deck/call_each.hpp"
#include "roil/driver/program.hpp"
#include "roil/fluidsim/output/log_layout.hpp"
#include "roil/fluidsim/output/output_request.hpp"
#include "roil/fluidsim/setup/key_helpers.hpp"
#include "roil/fluidsim/setup/setup.hpp"

namespace roil::fluidsim {

/// Keys by the record that holds them.
struct DeckKeys {
  std::vector<deck::Key> top, stage, output;
  /// Under `solver`, for each of its types.
  std::vector<deck::Key> lattice_solver, spectral_solver;
};

using Warnings = std::vector<std::string>;

/// A feature sets the members that it needs. Each function is called for all features, in the order
/// of their list, whether or not the deck has their keys. Any of them may throw InputError.
struct Feature {
  /// With the other solver, only `check_keys` is called.
  std::optional<SolverType> only_for;
  DeckKeys keys;

  // `make_setup` calls these four, one after the other.

  /// Refuses keys that don't go together or ask for too much, before any file is read.
  std::function<void(const deck::Deck&)> check_keys;
  /// Reads what doesn't depend on the time step.
  std::function<void(Setup&)> read;
  /// Reads what is in units of the time step and may limit that step: the fluid's properties, and
  /// boundary and initial conditions. If the step is then shortened, this is called once more, and
  /// must replace what it has set.
  std::function<void(Setup&)> read_conditions;
  /// Reads the rest, now that the time step is final.
  std::function<void(Setup&)> complete;

  // The rest take the finished setup, which outlives whatever they add.

  /// Appends the outputs that the deck asks for. An output may have the engine keep running means.
  std::function<void(Setup&, OutputRequests&)> add_outputs;
  /// Refuses what can't be stable or accurate, and warns of what may not be.
  std::function<void(const Setup&, Warnings&)> check;
  std::function<void(const Setup&, LatticeLog&)> add_lattice_columns;
  std::function<void(const Setup&, SpectralLog&)> add_spectral_columns;
  /// What `fluidsim check` prints: first the numerical settings, which a lattice run's summary.json
  /// repeats, and then the sizes of things.
  std::function<void(const Setup&, Report&)> report_settings, report_sizes;

  // The report, which is made from the deck.yaml of a run.

  /// Adds sentences to the paragraph on the methods.
  std::function<void(const deck::Node& deck, driver::Methods&)> describe_methods;
  /// The curves to draw from the feature's CSV files.
  std::vector<driver::Profile> plots;
};

using Features = std::vector<Feature>;
using driver::call_each;

}  // namespace roil::fluidsim
