// `forces.lj_modifier`, `switch_from` and `dispersion_correction`: how Lennard-Jones terms end at
// the cutoff, and what stands for them beyond it.

#include <fmt/core.h>

#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/setup/values.hpp"
#include "roil/mdsim/setup/warnings.hpp"
#include "roil/model/molecules/prepare/nonbonded.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

std::vector<Key> truncation_keys() {
  return {choice("lj_modifier", {"none", "shift", "switch", "force-switch", "charmm-switch"},
                 "how Lennard-Jones terms reach zero at the cutoff")
              .about("`none` truncates, and `shift` moves the energy. `switch` and "
                     "`force-switch` take the energy or the force to zero smoothly, and "
                     "`charmm-switch` is CHARMM's switch of the energy.")
              .by_default("shift"),
          length_key("switch_from", "where the switch starts")
              .only_with("lj_modifier", {"switch", "force-switch", "charmm-switch"}),
          flag("dispersion_correction", "add the Lennard-Jones tail to energy and pressure")
              .about("It needs three periodic axes and Lennard-Jones terms with one cutoff, "
                     "and is otherwise off.")
              .by_default("true")};
}

bool dispersion_default_applies(const Deck& deck, const Inputs& inputs) {
  const MolecularSystem& system = inputs.system;
  const auto& table = system.pairs.table;
  const bool has_tail =
      table ? !table->is_repulsive : system.has_lennard_jones_table() && system.pairs.terms.empty();
  if (!has_tail || inputs.boundaries.periodic != all_periodic ||
      system.stated.dispersion_correction.has_value()) {
    return false;
  }
  // A potential that is cut at its minimum is meant as WCA. Release 0.1 gave it a tail anyway.
  const bool is_on = deck["forces"]["dispersion_correction"].flag;
  return !(is_on && table && !inputs.first_release_deck &&
           is_purely_repulsive(system.topology, table->cutoff));
}

void settle_truncation_defaults(Deck& deck, const Inputs& inputs) {
  const MolecularSystem& system = inputs.system;
  const bool has_pair_terms = system.has_lennard_jones_table() || !system.pairs.terms.empty() ||
                              any_stage_has(deck, "pair");
  if (!inputs.boundaries.has_box || !has_pair_terms || system.stated.cutoff) {
    deck.withdraw_default("forces.lj_modifier");
  }
  if (!deck["forces"].find("lj_modifier")) deck.withdraw_default("forces.switch_from");
  if (!dispersion_default_applies(deck, inputs)) {
    deck.withdraw_default("forces.dispersion_correction");
  }
}

void read_truncation(const Deck& deck, const Inputs& /*inputs*/, SystemSettings& settings) {
  using md::LjModifier;
  const Value& forces = deck["forces"];
  if (const Value* key = forces.find("lj_modifier")) {
    const auto modifier = key->pick<LjModifier>({{"none", LjModifier::none},
                                                 {"shift", LjModifier::shift},
                                                 {"switch", LjModifier::potential_switch},
                                                 {"force-switch", LjModifier::force_switch},
                                                 {"charmm-switch", LjModifier::charmm_switch}});
    settings.nonbonded.lj_modifier = setting_of(*key, modifier);
  }
  settings.nonbonded.switch_from = find_setting(forces, "switch_from");
  if (const Value* key = forces.find("dispersion_correction")) {
    settings.nonbonded.dispersion_correction = setting_of(*key, key->flag);
  }
}

void warn_of_truncation(const Setup& setup, Warnings& warnings) {
  for (const char* name : {"lj_modifier", "switch_from", "dispersion_correction"}) {
    warn_if_idle_in_vacuum(setup, name, warnings);
  }
  const PreparedSystem& system = setup.system;
  if (system.frame.box && system.forces.dispersion_correction && !system.has_force_field() &&
      is_purely_repulsive(system.topology, system.forces.cutoff)) {
    warnings.add(system.cutoff_source,
                 "leaves only repulsion, but the attractive tail is added to energy and pressure; "
                 "'dispersion_correction: false' leaves it out");
  }
}

void describe_truncation(const Node& deck, driver::Methods& methods) {
  if (const Node& cutoff = deck["forces.cutoff"]) {
    methods.say(fmt::format("Direct pair forces ended at {}.", cutoff.text));
  }
  if (deck["forces.dispersion_correction"].text == "true") {
    methods.say("Energy and pressure include the Lennard-Jones tail.");
  }
}

}  // namespace

Feature truncation_feature() {
  return {.keys = {.forces = truncation_keys()},
          .settle_defaults = settle_truncation_defaults,
          .read_settings = read_truncation,
          .warn = warn_of_truncation,
          .describe_system = describe_truncation};
}

}  // namespace roil::mdsim
