#pragma once

// `minimize`: a stage that lowers the energy, when it ends, and whether it has then done its job.

#include <cstdint>
#include <optional>
#include <string>

#include "roil/mdsim/setup/setup.hpp"

namespace roil::mdsim {

/// The limit on the steps of the minimisation with this index.
std::int64_t max_minimization_steps(const Setup& setup, int stage);

/// A warning if the minimisation that has just ended fell short of its goal. Throws
/// InstabilityError if it is the last stage, is far from a minimum, and the deck set no limit.
std::optional<std::string> judge_minimization(const Setup& setup, int stage, md::Context& context);

}  // namespace roil::mdsim
