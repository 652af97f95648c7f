// mdsim as the driver sees it.

#include "roil/mdsim/program.hpp"

#include <memory>
#include <utility>

#include "embedded/molecules_scene.hpp"
#include "roil/driver/report/html.hpp"
#include "roil/mdsim/exchange/replica_exchange.hpp"
#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/features/system/first_release.hpp"
#include "roil/mdsim/import/command.hpp"
#include "roil/mdsim/mdsim.hpp"
#include "roil/mdsim/simulation/energy.hpp"
#include "roil/mdsim/simulation/rerun.hpp"
#include "roil/mdsim/simulation/simulation.hpp"
#include "roil/mdsim/umbrella/umbrella.hpp"
#include "roil/mdsim/windows/alchemical_windows.hpp"
#include "roil/mdsim/windows/estimate_command.hpp"
#include "roil/mdsim/windows/report_section.hpp"

namespace roil::mdsim {
namespace {

std::optional<Windows> find_windows(const Setup& setup) {
  if (auto umbrellas = find_umbrella_windows(setup)) return umbrellas;
  return find_alchemical_windows(setup);
}

}  // namespace

driver::Program make_program(const Features& features, Replicas replicas) {
  const auto load = [&features, replicas](
                        deck::Deck& deck,
                        const driver::Options& options) -> std::unique_ptr<driver::Simulation> {
    Setup setup = make_setup(deck, features, options, Setup::Purpose::dynamics);
    if (replicas == Replicas::one) return std::make_unique<MolecularSimulation>(std::move(setup));
    if (auto windows = find_windows(setup))
      return make_window_simulation(setup, std::move(*windows));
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
      .converters = {import_command(features), estimate_command(features, find_windows)},
      .report_section = report_windows,
      .scene = embedded::molecules_scene,
      .describe_methods = [&features](const deck::Node& deck, driver::Methods& methods) {
        describe_methods(features, deck, methods);
      }};
  program.shorthands["alchemy.state"] = {"--state", "N", "Take one alchemical state, from 0"};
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
