#pragma once

#include <optional>
#include <string>

#include "roil/driver/time/clock.hpp"
#include "roil/io/deck/deck.hpp"
#include "roil/io/output/checkpoint.hpp"

namespace roil::driver {

/// `start_from`, for a program that can take its first state from another run's checkpoint.
deck::Key start_key();

struct Start {
  const deck::Value& key;
  Archive checkpoint;
  /// The deck that the checkpoint was written with.
  deck::Node document;

  const deck::Node& stage() const;
};

/// Reads the checkpoint that `start_from` names, if the deck has that key. Throws InputError.
std::optional<Start> read_start(const deck::Deck& deck, const std::string& program,
                                Loading loading = Loading::eager);

}  // namespace roil::driver
