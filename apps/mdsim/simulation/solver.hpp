#pragma once

#include <memory>
#include <vector>

#include "roil/mdsim/setup/log_layout.hpp"
#include "roil/mdsim/setup/outputs.hpp"

namespace roil::mdsim {

/// An engine as the driver sees it. All arguments outlive the result.
std::unique_ptr<app::Solver> make_solver(const Setup& setup, const LogLayout& log,
                                         const std::vector<OutputRequest>& outputs, Device& device);

}  // namespace roil::mdsim
