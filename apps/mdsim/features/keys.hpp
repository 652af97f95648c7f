#pragma once

#include <string>
#include <vector>

#include "roil/io/deck_key.hpp"

namespace roil::mdsim {

/// Every key of an mdsim deck.
deck::Key deck_keys();

// Its parts.

deck::Key system_key();
deck::Key forces_key();
deck::Key pair_key();
std::vector<deck::Key> stage_keys();

inline deck::Key length_key(const std::string& name, const std::string& help) {
  return deck::quantity(name, Quantity::length, help).positive();
}

}  // namespace roil::mdsim
