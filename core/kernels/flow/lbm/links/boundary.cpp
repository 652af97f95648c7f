#include "roil/flow/lbm/links/boundary.hpp"

#include "roil/device/device.hpp"

namespace roil::lbm {

Boundary::Boundary(Stream& stream, const Settings& settings, Stencil stencil, LinkTable table,
                   Boundary* root)
    : stream_(stream),
      root_(root ? *root : *this),
      controller_state_(stream, 1),
      patches_(table.patches),
      layer_ranges_(std::move(table.layer_ranges)),
      links_(stream, table.links),
      boundary_cells_(stream, table.boundary_cells),
      cell_types_(stream, table.cell_types),
      from_other_levels_(stream, settings.nesting.whole ? table.links.size() : 0),
      wall_terms_(stream, settings, std::move(table.moving_links)) {
  root_.controlled_links_.add(settings, stencil, table, stream.device().ranks());
  root_.controller_ = tune_pressure_controller(settings.whole(), root_.controlled_links_);
}

BoundaryView Boundary::view() const {
  const PressureController::State* state = root_.controller_state_.data();
  return {links_.data(), BoundaryRules({patches_, state}), wall_terms_.view(),
          controller().returns_mass ? state : nullptr, from_other_levels()};
}

void Boundary::step_controller_across_ranks() {
  if (!owns_controller() || controller_.gain == 0) return;
  PressureController::State state = controller_state_.download(stream_).front();
  state.mass_loss = stream_.device().ranks().sum(std::vector{state.mass_loss}).front();
  controller_state_.upload(stream_, std::vector{controller_.next(state)});
}

}  // namespace roil::lbm
