#pragma once

// Units that several file formats use, in the model's radians and nm.

#include <numbers>

namespace roil {

inline constexpr double degree = std::numbers::pi / 180;
inline constexpr double angstrom = 0.1;

}  // namespace roil
