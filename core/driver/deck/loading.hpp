#pragma once

// From the command line to a Simulation.

#include <cstdint>
#include <memory>
#include <optional>

#include "roil/driver/program.hpp"

namespace roil::driver {

/// The deck with its overrides. If it has no seed, it gets `seed`, or else one that is drawn.
deck::Node read_document(const Options& options, std::optional<std::int64_t> seed);
/// Like `read_document`, but validated and with defaults filled in.
deck::Deck read_deck(const Program& program, const Options& options,
                     std::optional<std::int64_t> seed = std::nullopt);

/// Reads the deck's inputs, and prints the warnings about them.
std::unique_ptr<Simulation> load(const Program& program, deck::Deck& deck, const Options& options,
                                 Console& console);

}  // namespace roil::driver
