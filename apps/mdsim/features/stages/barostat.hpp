#pragma once

// `barostat`: a stage's pressure bath. A minimisation that relaxes the box has the same keys for
// its pressures.

#include <array>
#include <vector>

#include "roil/io/deck_value.hpp"
#include "roil/model/molecules/settings.hpp"

namespace roil::mdsim {

/// `pressure`, `coupling` and `axes`, followed by `others`.
std::vector<deck::Key> with_pressure_keys(std::vector<deck::Key> others);

/// `free_axes` are those that are periodic and not strained. Throws InputError.
md::BoxPressure read_box_pressure(const deck::Value& keys, std::array<bool, 3> free_axes);

}  // namespace roil::mdsim
