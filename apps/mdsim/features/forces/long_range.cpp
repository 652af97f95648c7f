// `forces.lj_pme` and `forces.slab_correction`: the long-range sums that interfaces need.

#include <variant>

#include <fmt/core.h>

#include "roil/io/deck/defaults.hpp"
#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/setup/values.hpp"
#include "roil/mdsim/setup/warnings.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

std::vector<Key> long_range_keys() {
  return {
      flag("lj_pme", "sum the attraction of Lennard-Jones terms beyond the cutoff by PME")
          .about("It is off by default. `lj_modifier` is then `shift` or `none`, and the "
                 "accuracy follows `electrostatics.tolerance`.")
          .optional(),
      flag("slab_correction", "take out of PME the forces between the images along z")
          .about("It is on where z alone is not periodic. A periodic z needs a layer of vacuum.")
          .optional()};
}

void settle_long_range_defaults(Deck& deck, const Inputs& inputs) {
  const Value* electrostatics = deck["forces"].find("electrostatics");
  const Value* method = electrostatics ? electrostatics->find("method") : nullptr;
  const bool has_pme =
      method ? method->text == "pme" : inputs.system.stated.method == StatedForces::Method::pme;
  if (has_pme && inputs.system.has_charges() &&
      inputs.boundaries.periodic == Periodic{true, true, false})
    set_default(child_to_edit(deck.root, "forces"), "slab_correction", "true", deck.units);

  const Value *lj_pme = deck["forces"].find("lj_pme"),
              *modifier = deck["forces"].find("lj_modifier");
  if (!lj_pme || !lj_pme->flag || !modifier || !modifier->is_default || modifier->text == "none")
    return;
  set_default(child_to_edit(deck.root, "forces"), "lj_modifier", "shift", deck.units);
  deck.withdraw_default("forces.switch_from");
}

void read_long_range(const Deck& deck, const Inputs& /*inputs*/, SystemSettings& settings) {
  if (const Value* key = deck["forces"].find("lj_pme"))
    settings.nonbonded.lj_pme = setting_of(*key, key->flag);
  if (const Value* key = deck["forces"].find("slab_correction"))
    settings.nonbonded.slab_correction = setting_of(*key, key->flag);
}

const md::BoxPressure* held_pressure_of(const md::Stage& stage) {
  if (const auto* dynamics = std::get_if<md::Dynamics>(&stage.method))
    return dynamics->barostat ? &dynamics->barostat->pressure : nullptr;
  const auto& pressure = std::get<md::Minimization>(stage.method).pressure;
  return pressure ? &*pressure : nullptr;
}

void check_long_range_stages(Setup& setup, const Archive* /*resumed*/) {
  const PreparedSystem& system = setup.system;
  const bool needs_table = system.forces.lj_pme_remainder > 0 || !system.topology.c4.empty();
  for (std::size_t index = 0; index < setup.stages.size(); ++index) {
    const md::Stage& stage = setup.stages[index];
    const Value& keys = setup.deck["stages"].item(index);
    const auto* dynamics = std::get_if<md::Dynamics>(&stage.method);
    const bool has_dpd = dynamics && dynamics->thermostat && dynamics->thermostat->type == "dpd";
    if (needs_table && (has_dpd || keys.find("pair") || find_given(keys, "pair_scale")))
      keys.fail("'pair', 'pair_scale' and 'dpd' go with neither 'lj_pme' nor 12-6-4 terms");
    const md::BoxPressure* pressure = held_pressure_of(stage);
    if (system.forces.slab_correction && pressure && pressure->group[2] != md::BoxPressure::fixed)
      keys.fail("holds a pressure along z, which would close the vacuum of 'slab_correction'");
  }
}

void warn_of_long_range(const Setup& setup, Warnings& warnings) {
  for (const char* name : {"lj_pme", "slab_correction"})
    warn_if_idle_in_vacuum(setup, name, warnings);
  const Value* slab = setup.deck["forces"].find("slab_correction");
  if (slab && setup.system.frame.box && !setup.system.has_charges())
    warnings.add_idle(*slab, "the system has no charges");
}

void describe_long_range(const Node& deck, driver::Methods& methods) {
  if (deck["forces.lj_pme"].text == "true") {
    methods.say(fmt::format(
        "Dispersion beyond the cutoff was summed by particle-mesh Ewald, with geometric mixing {}.",
        methods.cite("C. L. Wennberg et al., J. Chem. Theory Comput. 11, 5737 (2015)")));
  }
  if (deck["forces.slab_correction"].text == "true") {
    methods.say(fmt::format(
        "The Ewald sum was corrected for a slab {}.",
        methods.cite("I.-C. Yeh and M. L. Berkowitz, J. Chem. Phys. 111, 3155 (1999)")));
  }
}

}  // namespace

Feature long_range_feature() {
  return {.keys = {.forces = long_range_keys()},
          .settle_defaults = settle_long_range_defaults,
          .read_settings = read_long_range,
          .complete = check_long_range_stages,
          .warn = warn_of_long_range,
          .describe_system = describe_long_range};
}

}  // namespace roil::mdsim
