// `output.means`: how often the running means are sampled. The engine keeps means only if an output
// writes one; `choose_variables` sees to that.

#include "roil/fluidsim/features/features.hpp"

namespace roil::fluidsim {
namespace {

deck::Key means_key() {
  return deck::record(
             "means", "the running means",
             {deck::interval("every", "the time between their samples").by_default("20 steps")})
      .by_default("{}");
}

void read_mean_interval(Setup& setup) {
  setup.mean_interval = setup.read_interval(setup.deck["output"]["means"]["every"]);
}

}  // namespace

Feature means_feature() {
  return {.keys = {.output = {means_key()}}, .complete = read_mean_interval};
}

}  // namespace roil::fluidsim
