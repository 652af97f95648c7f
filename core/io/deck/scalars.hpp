#pragma once

// Converts the text of a deck's scalar to its typed value.

#include <filesystem>

#include "roil/io/deck_value.hpp"
#include "roil/model/units.hpp"

namespace roil::deck {

/// Fills in `value` from its key and its text. Paths are relative to `folder`. Throws InputError
/// without a location, which the caller adds.
void read_scalar(Value& value, const UnitSystem& units, const std::filesystem::path& folder);

}  // namespace roil::deck
