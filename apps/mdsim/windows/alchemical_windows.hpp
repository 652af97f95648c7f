#pragma once

#include <optional>

#include "roil/mdsim/windows/windows.hpp"

namespace roil::mdsim {

/// A window for each state of the deck's `alchemy`, if it has that. Throws InputError.
std::optional<Windows> find_alchemical_windows(const Setup& setup);

}  // namespace roil::mdsim
