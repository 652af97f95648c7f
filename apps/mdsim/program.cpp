// mdsim as the driver sees it.

#include "roil/driver/program.hpp"

#include <utility>

#include "embedded/molecules_scene.hpp"
#include "roil/mdsim/exchange/replica_exchange.hpp"
#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/features/system/first_release.hpp"
#include "roil/mdsim/mdsim.hpp"
#include "roil/mdsim/simulation/energy.hpp"
#include "roil/mdsim/simulation/simulation.hpp"

namespace roil::mdsim {
namespace {

/// `features` outlives the result.
driver::Program make_program(const Features& features) {
  const auto load = [&features](deck::Deck& deck, const driver::Options& options) {
    Setup setup = make_setup(deck, features, options, Setup::Purpose::dynamics);
    return deck.root.find("exchange") ? make_exchange(setup) : make_simulation(std::move(setup));
  };
  driver::Program program{
      .name = "mdsim",
      .description = "Molecular dynamics on GPUs and CPUs",
      .precisions = {"mixed", "double"},
      .schema = deck_schema(features),
      .load = load,
      .keep_first_defaults = keep_first_defaults,
      .commands = {energy_command(features)},
      .scene = embedded::molecules_scene,
      .describe_methods = [&features](const deck::Node& deck, driver::Methods& methods) {
        describe_methods(features, deck, methods);
      }};
  for (const Feature& feature : features) {
    program.profiles.insert(program.profiles.end(), feature.plots.begin(), feature.plots.end());
  }
  return program;
}

}  // namespace

int run(int argc, const char* const* argv) {
  const Features features = standard_features();
  return driver::run_program(make_program(features), argc, argv);
}

}  // namespace roil::mdsim
