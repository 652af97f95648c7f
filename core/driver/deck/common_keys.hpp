#pragma once

#include <string>
#include <vector>

#include "roil/driver/simulation.hpp"
#include "roil/io/deck/deck.hpp"

namespace roil::driver {

/// The keys that a program adds to its decks: at the top, in a stage, and under `output`.
struct ProgramKeys {
  std::vector<std::string> unit_systems;  ///< The default first.
  std::vector<deck::Key> top, stage, output;
  /// The stage key, if any, that makes a stage timeless and replaces its length, such as
  /// `minimize`.
  std::string timeless_key;
};

/// Adds the keys that every deck has: units, seed, each stage's name and length, the log and the
/// checkpoints.
deck::Key deck_schema(const ProgramKeys& own);

/// The optional key `every` of an output.
deck::Key every_key();

/// The deck's stages. Throws InputError if two have one name.
const std::vector<deck::Value>& stages_of(const deck::Deck& deck);

/// The plan of a stage with `duration` or `steps`. `timestep` is zero where steps adapt.
StagePlan timed_plan(const deck::Value& stage, double timestep);

/// Warnings about lengths and intervals that the steps can't meet as they are written.
std::vector<std::string> timing_warnings(const deck::Deck& deck, const Simulation& simulation);

}  // namespace roil::driver
