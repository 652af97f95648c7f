#pragma once

#include <filesystem>

#include "roil/io/deck_value.hpp"
#include "roil/model/units.hpp"

namespace roil::deck {

/// Fills in a scalar `value` from its key and text. Paths are relative to `folder`. Throws
/// InputError, with the cause alone.
void read_scalar(Value& value, const UnitSystem& units, const std::filesystem::path& folder);

}  // namespace roil::deck
