// `pair` and `pair_scale` in a stage: other pair potentials for that stage, or a ramp on them. They
// serve to push overlapping atoms apart.

#include <utility>

#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/features/forces/pair_potentials.hpp"
#include "roil/mdsim/setup/setup.hpp"
#include "roil/mdsim/setup/values.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

std::vector<Key> stage_pair_keys() {
  return {pair_key().about("They take the place of `forces.pair` for this stage.").optional(),
          for_dynamics(list_of(quantity("pair_scale", Quantity::number,
                                        "a factor on the pair potentials, at the start and the end")
                                   .about("`[0, 1]` ramps them up over the stage.")
                                   .at_least(0))
                           .of_length(2)
                           .or_single())};
}

void announce_stage_pairs(const Deck& deck, const Inputs& /*inputs*/, SystemSettings& settings) {
  settings.nonbonded.has_stage_pairs = any_stage_has(deck, "pair");
}

void read_stage_pairs(const Value& stage, const Setup& setup, md::Stage& settings) {
  const Value *list = stage.find("pair"), *scale = stage.find("pair_scale");
  if (!list && !scale) return;
  const Value& key = list ? *list : *scale;
  const PreparedSystem& system = setup.system;
  if (system.has_force_field()) key.fail("the topology has a force field of its own");
  if (system.forces.dispersion_correction) key.fail("needs 'forces.dispersion_correction: false'");
  if (!list && setup.deck["forces"].find("switch_from")) {
    key.fail("can't scale potentials that are switched");
  }
  PairPotentials pairs =
      list ? read_pair_potentials(*list, setup.deck, system.topology, setup.files) : system.pairs;
  if (pairs.terms.empty()) key.fail("needs a potential in 'pair'; 'pair_scale: 0' turns one off");
  system.require_cutoff_fits(pairs.longest_cutoff(), source_of(key));
  pairs.apply_default_shift(system.shifts_pairs_by_default);
  settings.pairs = std::move(pairs.terms);
  if (!scale) return;
  std::get<md::Dynamics>(settings.method).pair_scale = {scale->item(0).number,
                                                        scale->item(1).number};
}

}  // namespace

Feature stage_pairs_feature() {
  return {.keys = {.stage = stage_pair_keys()},
          .read_settings = announce_stage_pairs,
          .read_stage = read_stage_pairs};
}

}  // namespace roil::mdsim
