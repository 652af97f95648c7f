// The ramp over which inlets and moving surfaces take up their velocity, so that they excite no
// sound.

#include <algorithm>

#include <fmt/core.h>

#include "roil/fluidsim/features/features.hpp"

namespace roil::fluidsim {
namespace {

deck::Key smooth_start_key() {
  return deck::quantity("smooth_start", Quantity::time,
                        "the time over which inlets and surfaces take up their own velocity")
      .about(
          "So they set off no sound. With an inlet, it is by default the time in which "
          "sound crosses the domain eight times; otherwise zero.")
      .at_least(0)
      .optional();
}

void read_smooth_start(Setup& setup) {
  lbm::Settings& flow = setup.flow;
  if (const deck::Value* ramp = setup.deck["solver"].find("smooth_start")) {
    flow.ramp_steps = ramp->number / setup.timestep;
    return;
  }
  if (setup.deck.root.find("start_from")) return;
  // The lowest tone between an inlet and an outlet has the period 4 L / c. A ramp over two such
  // periods doesn't excite it.
  for (int face = 0; face < 6; ++face) {
    if (flow.faces[face].type != lbm::Face::Type::inlet) continue;
    flow.ramp_steps = std::max(flow.ramp_steps, 8 * flow.grid.cells[face / 2] / sound_speed);
  }
}

void check_smooth_start(const Setup& setup, Warnings& warnings) {
  if (setup.plans.empty() || setup.run_length() >= setup.flow.ramp_steps) return;
  warnings.push_back(setup.deck["stages"].located(fmt::format(
      "end within the smooth start of {}, before inlets and surfaces have their own velocity; "
      "lengthen them, or shorten 'solver.smooth_start'",
      setup.deck.units.show(setup.flow.ramp_steps * setup.timestep, Quantity::time, 3))));
}

void report_smooth_start(const Setup& setup, Report& report) {
  if (setup.flow.ramp_steps <= 0) return;
  report["smooth_start"] =
      Report::measure(setup.flow.ramp_steps * setup.timestep, Quantity::time, setup.deck.units);
}

}  // namespace

Feature smooth_start_feature() {
  return {.only_for = SolverType::lattice,
          .keys = {.lattice_solver = {smooth_start_key()}},
          .complete = read_smooth_start,
          .check = check_smooth_start,
          .report_settings = report_smooth_start};
}

}  // namespace roil::fluidsim
