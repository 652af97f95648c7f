#pragma once

// A feature is all that mdsim knows of one thing that a deck can ask for, such as a thermostat or a
// trajectory. Each has a file below features/, and a line in features/features.cpp.

#include <functional>
#include <string>
#include <vector>

#include "roil/driver/deck/call_each.hpp"
#include "roil/driver/program.hpp"
#include "roil/io/deck/deck.hpp"
#include "roil/mdsim/setup/inputs.hpp"
#include "roil/model/molecules/settings.hpp"

namespace roil::mdsim {

struct LogColumn;
struct OutputRequest;
struct Setup;
class Warnings;

/// Keys by the record that holds them.
struct DeckKeys {
  std::vector<deck::Key> top, system, forces, stage, output;
};

/// A feature sets the members that it needs. Each function is called for all features, in the order
/// of their list, whether or not the deck has their keys. Any of them may throw InputError.
struct Feature {
  DeckKeys keys;

  // `make_setup` calls these six, one after the other.

  /// Refuses keys that don't go together, before any file is read.
  std::function<void(const deck::Deck&)> check_keys;
  /// Reads files, or builds atoms.
  std::function<void(const deck::Deck&, Inputs&)> read_inputs;
  /// Gives the deck the defaults that depend on the inputs, and withdraws those that have no
  /// meaning for them, so that deck.yaml shows what is used. Nothing else changes the deck.
  std::function<void(deck::Deck&, const Inputs&)> settle_defaults;
  /// Fills in the description that `prepare` takes.
  std::function<void(const deck::Deck&, const Inputs&, SystemSettings&)> read_settings;
  /// Reads the keys of one stage, for the prepared system.
  std::function<void(const deck::Value& stage, const Setup&, md::Stage&)> read_stage;
  /// Checks and derives what depends on all stages. `resumed` is null unless the run resumes.
  std::function<void(Setup&, const Archive* resumed)> complete;

  // The rest take the finished set-up, which outlives whatever they return.

  std::function<void(const Setup&, Warnings&)> warn;
  /// Appends to the log's columns.
  std::function<void(const Setup&, std::vector<LogColumn>&)> add_columns;
  /// Appends the outputs that the deck asks for.
  std::function<void(const Setup&, std::vector<OutputRequest>&)> add_outputs;

  // The report, which is made from the deck.yaml of a run.

  /// Says what was simulated. These sentences come before those on the stages.
  std::function<void(const deck::Node& deck, driver::Methods&)> describe_system;
  /// Appends a clause to the sentence on one stage.
  std::function<void(const deck::Node& stage, driver::Methods&, std::string& sentence)>
      describe_stage;
  /// Says what holds for all stages, after the sentences on them.
  std::function<void(const deck::Node& deck, driver::Methods&)> describe_run;
  /// The curves to draw from the feature's CSV files.
  std::vector<driver::Profile> plots;
};

using Features = std::vector<Feature>;
using driver::call_each;

}  // namespace roil::mdsim
