#pragma once

#include <optional>
#include <string>

#include "roil/driver/detail/clock.hpp"
#include "roil/io/detail/checkpoint.hpp"
#include "roil/io/detail/deck/deck.hpp"

namespace roil::driver {

/// `start_from`, for a program that can take its first state from another run's checkpoint.
deck::Key start_key();

struct Start {
  const deck::Value& key;
  Archive checkpoint;
  /// The deck that it was written with.
  deck::Node document;

  const deck::Node& stage() const;
};

/// Nothing if the deck has no such key. Throws InputError.
std::optional<Start> read_start(const deck::Deck& deck, const std::string& program,
                                Loading loading = Loading::whole);

}  // namespace roil::driver
