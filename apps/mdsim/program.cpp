#include "roil/driver/program.hpp"

#include "embedded/molecules_scene.hpp"
#include "roil/mdsim/exchange/replica_exchange.hpp"
#include "roil/mdsim/features/keys.hpp"
#include "roil/mdsim/features/methods.hpp"
#include "roil/mdsim/features/system/first_release.hpp"
#include "roil/mdsim/mdsim.hpp"
#include "roil/mdsim/simulation/energy.hpp"
#include "roil/mdsim/simulation/simulation.hpp"

namespace roil::mdsim {
namespace {

std::unique_ptr<driver::Simulation> load_simulation(deck::Deck& deck,
                                                    const driver::Options& options) {
  Setup setup(deck, options, Setup::Purpose::dynamics);
  return deck.root.find("exchange") ? make_exchange(setup) : make_simulation(std::move(setup));
}

driver::Program program() {
  return {.name = "mdsim",
          .description = "Molecular dynamics on GPUs and CPUs",
          .precisions = {"mixed", "double"},
          .schema = deck_keys(),
          .load = load_simulation,
          .keep_first_defaults = keep_first_defaults,
          .commands = {energy_command()},
          .scene = embedded::molecules_scene,
          .describe_methods = describe_methods,
          .profiles = {{"rdf", "distance", "g_", "stage"},
                       {"msd", "lag", "msd", "stage", true},
                       {"gyration", "time", "radius_of_gyration", "stage"}}};
}

}  // namespace

int run(int argc, const char* const* argv) { return driver::run_program(program(), argc, argv); }

}  // namespace roil::mdsim
