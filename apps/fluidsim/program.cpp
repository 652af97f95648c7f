#include "roil/fluidsim/program.hpp"

#include "embedded/flow_scene.hpp"
#include "roil/fluidsim/features/features.hpp"
#include "roil/fluidsim/simulation.hpp"

namespace roil::fluidsim {
namespace {

std::unique_ptr<driver::Simulation> load(deck::Deck& deck, const driver::Options& options) {
  // This is the only edit of the deck. The default Mach number is just an upper bound, so a stored
  // deck that stated it would take other steps when it is run again.
  deck.withdraw_default("solver.mach");
  return make_simulation(deck, options);
}

}  // namespace

driver::Program program() {
  return {.name = "fluidsim",
          .description = "Fluid flow on GPUs and CPUs",
          .precisions = {"single", "double", "half"},
          .schema = deck_schema(),
          .load = load,
          .scene = embedded::flow_scene,
          .describe_methods = describe_methods,
          .profiles = report_plots()};
}

}  // namespace roil::fluidsim
