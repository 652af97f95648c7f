#pragma once

#include <optional>

#include "roil/mdsim/windows/windows.hpp"

namespace roil::mdsim {

/// The windows of the deck's `umbrella`, if it has one.
std::optional<Windows> find_umbrella_windows(const Setup& setup);

}  // namespace roil::mdsim
