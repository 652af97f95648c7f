#pragma once

#include <string>
#include <string_view>

#include "roil/io/deck/deck.hpp"

// For defaults that only a deck's inputs can settle.
namespace roil::deck {

/// The key `name`, which `record` must have.
Value& child_to_edit(Value& record, std::string_view name);

/// Gives the key `name` of `record` the default `text`, unless the deck states that key. A list
/// gets it as its only item.
void set_default(Value& record, const std::string& name, const std::string& text,
                 const UnitSystem& units);

}  // namespace roil::deck
