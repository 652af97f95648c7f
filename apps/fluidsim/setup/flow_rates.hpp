#pragma once

// The volume that inlets and moving surfaces bring into the lattice, in cells a step.

#include <cstdint>
#include <vector>

#include "roil/fluidsim/setup/setup.hpp"

namespace roil::fluidsim {

struct FlowRate {
  /// The sum of the inflow over all cells, and the sum of its magnitude.
  double net = 0, gross = 0;
};

/// Zero for a face that is not an inlet.
FlowRate inlet_flow_rate(const Setup& setup, int face, double step);

/// For each body, the flow through the faces of its solid cells.
std::vector<FlowRate> body_flow_rates(const Setup& setup, double step);

/// The steps at which to evaluate a flow rate: some all over the run, or else only the first.
std::vector<double> flow_rate_steps(const Setup& setup, bool time_dependent);

/// Calls `visit(cell)` for each fluid cell that touches a face of the domain.
template <class Visit>
void for_each_fluid_cell_on(const Setup& setup, int face, Visit visit) {
  const fluid::Grid& grid = setup.domain.grid;
  fluid::Region layer{{}, grid.cells};
  layer.first[face / 2] = face % 2 * (grid.cells[face / 2] - 1);
  layer.count[face / 2] = 1;
  for (std::int64_t k = 0; k < layer.size(); ++k) {
    if (setup.flow.placement.solid[grid.index(layer.cell(k))] == 0) visit(layer.cell(k));
  }
}

}  // namespace roil::fluidsim
