#pragma once

#include "roil/fluidsim/output/log_layout.hpp"
#include "roil/fluidsim/output/output_request.hpp"

namespace roil::fluidsim {

/// All arguments outlive the solver.
std::unique_ptr<app::Solver> make_solver(const Setup& setup, const LogLayout& log,
                                         const std::vector<OutputRequest>& outputs, Device& device);

}  // namespace roil::fluidsim
