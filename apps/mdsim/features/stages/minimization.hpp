#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "roil/mdsim/setup/setup.hpp"

// When a stage of minimisation ends, and whether it has then done its job.
namespace roil::mdsim {

/// Gives the goals of a rough minimisation to the stages that state none and need no more. The
/// others leave theirs to the engine.
void set_rough_goals(Setup& setup);

/// Of that stage, which is a minimisation.
std::int64_t most_steps_of(const Setup& setup, int stage);

/// A warning if the minimisation that has just ended fell short of its goal. Throws
/// InstabilityError if it is the run's result, is far from a minimum, and the deck set no limit.
std::optional<std::string> judge_minimization(const Setup& setup, int stage, md::Engine& engine);

}  // namespace roil::mdsim
