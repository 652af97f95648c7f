#pragma once

// The lattice Boltzmann engine as a solver for the driver: stages, means and `until_steady`.

#include <memory>

#include "roil/fluidsim/output/log_layout.hpp"
#include "roil/fluidsim/output/output_request.hpp"

namespace roil::fluidsim {

/// `settings` is what the solver enters in summary.json. All arguments outlive the solver.
std::unique_ptr<app::Solver> make_lattice_solver(const Setup& setup, const LatticeLog& log,
                                                 const OutputRequests& outputs,
                                                 const Report& settings, Device& device);

}  // namespace roil::fluidsim
