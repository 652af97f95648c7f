#pragma once

#include <array>

#include "roil/io/deck_key.hpp"

namespace roil::fluidsim {

/// In all sets together.
inline constexpr int most_tracers = 100'000'000;

/// In the order of `lbm::Settings::faces`.
inline constexpr std::array<const char*, 6> face_names = {"x-", "x+", "y-", "y+", "z-", "z+"};
inline constexpr std::array<const char*, 3> axis_names = {"x", "y", "z"};

deck::Key deck_keys();

}  // namespace roil::fluidsim
