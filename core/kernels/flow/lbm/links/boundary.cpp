#include "roil/flow/lbm/links/boundary.hpp"

#include "roil/device/device.hpp"
#include "roil/flow/lbm/links/controller_tuning.hpp"

namespace roil::lbm {

Boundary::Boundary(Stream& stream, const Settings& settings, Stencil stencil, LinkTable table)
    : stream_(stream),
      controller_(tune_pressure_controller(settings, stencil, table, stream.device().ranks())),
      controller_state_(stream, 1),
      patches_(std::move(table.patches)),
      layer_ranges_(std::move(table.layer_ranges)),
      links_(stream, table.links),
      boundary_cells_(stream, table.boundary_cells),
      cell_types_(stream, table.cell_types),
      wall_terms_(stream, settings, std::move(table.moving_links)) {}

BoundaryView Boundary::view() const {
  const PressureController::State* state = controller_state_.data();
  return {links_.data(), BoundaryRules({patches_, state}), wall_terms_.view(),
          controller_.returns_mass ? state : nullptr};
}

void Boundary::step_controller_across_ranks() {
  if (controller_.gain == 0) return;
  PressureController::State state = controller_state_.download(stream_).front();
  state.mass_loss = stream_.device().ranks().sum(std::vector{state.mass_loss}).front();
  controller_state_.upload(stream_, std::vector{controller_.next(state)});
}

}  // namespace roil::lbm
