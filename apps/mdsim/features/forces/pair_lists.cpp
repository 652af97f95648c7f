// `forces.missed_pairs`: the accuracy of the buffered pair lists.

#include <fmt/core.h>

#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/setup/values.hpp"
#include "roil/mdsim/setup/warnings.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

Key missed_pairs_key() {
  return quantity("missed_pairs", Quantity::number,
                  "pairs per atom that may be inside the cutoff and not yet listed")
      .about(
          "The lists' radii and intervals follow from it. Less gives less energy drift and slower "
          "steps.")
      .positive()
      .at_most(1)
      .by_default(fmt::format("{}", NonbondedSettings().missed_pairs));
}

void settle_missed_pairs_default(Deck& deck, const Inputs& inputs) {
  if (!inputs.boundaries.has_box) deck.withdraw_default("forces.missed_pairs");
}

void read_missed_pairs(const Deck& deck, const Inputs& /*inputs*/, SystemSettings& settings) {
  if (const auto missed = find_number(deck["forces"], "missed_pairs")) {
    settings.nonbonded.missed_pairs = *missed;
  }
}

void warn_of_missed_pairs(const Setup& setup, Warnings& warnings) {
  warn_if_idle_in_vacuum(setup, "missed_pairs", warnings);
}

}  // namespace

Feature pair_lists_feature() {
  return {.keys = {.forces = {missed_pairs_key()}},
          .settle_defaults = settle_missed_pairs_default,
          .read_settings = read_missed_pairs,
          .warn = warn_of_missed_pairs};
}

}  // namespace roil::mdsim
