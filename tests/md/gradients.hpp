#pragma once

#include <optional>

#include "md/systems.hpp"

namespace roil::testing {

/// Moves each atom at random, by about `deviation` along each axis.
Sample shaken(Sample sample, double deviation);

/// Expects that the forces and the virial are the slopes of the energy, and that mixed precision on
/// this device follows double precision on the CPU.
void expect_consistent(const Sample& sample, Device& device,
                       const std::optional<md::Stage>& stage = {});

}  // namespace roil::testing
