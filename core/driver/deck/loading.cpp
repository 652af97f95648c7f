#include "roil/driver/deck/loading.hpp"

#include <random>

#include "roil/driver/deck/common_keys.hpp"
#include "roil/driver/time/even_spacing.hpp"

namespace roil::driver {

deck::Node read_document(const Options& options, std::optional<std::int64_t> seed) {
  deck::Node document =
      options.document ? *options.document : deck::read_document(options.deck, {});
  for (const std::string& assignment : options.overrides) apply_override(document, assignment);
  if (!document.find("seed")) {
    apply_override(document, "seed=" + std::to_string(seed.value_or(std::random_device()())));
  }
  return document;
}

deck::Deck read_deck(const Program& program, const Options& options,
                     std::optional<std::int64_t> seed) {
  return resolve(read_document(options, seed), program.schema, options.deck.parent_path());
}

std::unique_ptr<Simulation> load(const Program& program, deck::Deck& deck, const Options& options,
                                 Console& console) {
  std::unique_ptr<Simulation> simulation = program.load(deck, options);
  if (options.simulation_ranks > 1) simulation->require_decomposable(options.simulation_ranks);
  require_even_spacing(*simulation, deck.units, options.resumed);
  for (const std::string& warning : simulation->warnings()) console.warn(warning);
  for (const std::string& warning : timing_warnings(deck, *simulation)) console.warn(warning);
  return simulation;
}

}  // namespace roil::driver
