#pragma once

// The spectral engine as a solver for the driver: stages, means and `until_steady`.

#include <memory>

#include "roil/fluidsim/output/log_layout.hpp"
#include "roil/fluidsim/output/output_request.hpp"

namespace roil::fluidsim {

/// All arguments outlive the solver.
std::unique_ptr<app::Solver> make_spectral_solver(const Setup& setup, const SpectralLog& log,
                                                  const OutputRequests& outputs, Device& device);

}  // namespace roil::fluidsim
