// mdsim as the driver sees it.

#include "roil/mdsim/program.hpp"

#include <memory>
#include <utility>

#include "embedded/molecules_scene.hpp"
#include "roil/mdsim/exchange/replica_exchange_simulation.hpp"
#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/features/system/first_release.hpp"
#include "roil/mdsim/import/command.hpp"
#include "roil/mdsim/mdsim.hpp"
#include "roil/mdsim/simulation/energy.hpp"
#include "roil/mdsim/simulation/rerun.hpp"
#include "roil/mdsim/simulation/simulation.hpp"

namespace roil::mdsim {

driver::Program make_program(const Features& features) {
  const auto load = [&features](
                        deck::Deck& deck,
                        const driver::Options& options) -> std::unique_ptr<driver::Simulation> {
    Setup setup = make_setup(deck, features, options, Setup::Purpose::dynamics);
    if (deck.root.find("exchange")) return make_replica_exchange_simulation(setup);
    return std::make_unique<MolecularSimulation>(std::move(setup));
  };
  driver::Program program{
      .name = "mdsim",
      .description = "Molecular dynamics on GPUs and CPUs",
      .precisions = {"mixed", "double"},
      .schema = deck_schema(features),
      .load = load,
      .keep_first_defaults = keep_first_defaults,
      .commands = {energy_command(features), rerun_command(features)},
      .converters = {import_command(features)},
      .scene = embedded::molecules_scene,
      .describe_methods = [&features](const deck::Node& deck, driver::Methods& methods) {
        describe_methods(features, deck, methods);
      }};
  for (const Feature& feature : features) {
    program.profiles.insert(program.profiles.end(), feature.plots.begin(), feature.plots.end());
  }
  return program;
}

int run(int argc, const char* const* argv, const std::vector<CustomForceKind>& custom_forces) {
  Features features = standard_features();
  features.push_back(custom_forces_feature(custom_forces));
  return driver::run_program(make_program(features), argc, argv);
}

}  // namespace roil::mdsim
