#include "roil/mdsim/features/forces/electrostatics.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/setup/values.hpp"
#include "roil/mdsim/setup/warnings.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

Key electrostatics_key() {
  return record(
      "electrostatics", "Coulomb forces",
      {choice("method", {"pme", "reaction-field"}, "what stands for distant charges")
           .by_default("pme"),
       quantity("tolerance", Quantity::number, "RMS force error over 1000 kJ/mol/nm")
           .about("Under `lj` it is over 10. The splitting, the grid and the order follow from it.")
           .at_least(1e-9)
           .at_most(0.1)
           .by_default("5.0e-4")
           .only_with("method", {"pme"}),
       quantity("dielectric", Quantity::number, "the continuum's relative permittivity")
           .about("By default it is infinite. It acts on excluded pairs too, as in GROMACS, except "
                  "for an OpenMM System.")
           .at_least(1)
           .optional()
           .only_with("method", {"reaction-field"}),
       quantity("permittivity", Quantity::number, "the relative permittivity between charges")
           .about("It divides all Coulomb forces, and is 1 by default. A Martini topology with "
                  "charges needs it.")
           .positive()
           .optional()});
}

void require_martini_permittivity(const Deck& deck, const MolecularSystem& system) {
  if (system.stated.family != ForceFieldFamily::martini || !system.has_charges() ||
      deck["forces"]["electrostatics"].find("permittivity")) {
    return;
  }
  system.topology_source.fail(fmt::format(
      "{} has Martini's beads, whose charges are screened by a permittivity that only the .mdp "
      "states, as 'epsilon-r'; add 'electrostatics: {{permittivity: 15}}' to 'forces', or 2.5 "
      "with polarisable water",
      system.topology_source.text));
}

void settle_electrostatics_defaults(Deck& deck, const Inputs& inputs) {
  const StatedForces& stated = inputs.system.stated;
  if (!inputs.boundaries.has_box || !inputs.system.has_charges()) {
    deck.withdraw_default("forces.electrostatics");
  }
  if (stated.method) deck.withdraw_default("forces.electrostatics.method");
  if (stated.ewald_tolerance || stated.method == StatedForces::Method::reaction_field) {
    deck.withdraw_default("forces.electrostatics.tolerance");
  }
}

void read_electrostatics(const Deck& deck, const Inputs& inputs, SystemSettings& settings) {
  const Value* keys = deck["forces"].find("electrostatics");
  if (!keys) return;
  ElectrostaticsSettings& electrostatics = settings.nonbonded.electrostatics;
  electrostatics.source = source_of(*keys);
  electrostatics.method = read_electrostatics_method(deck);
  electrostatics.tolerance = find_setting(*keys, "tolerance");
  electrostatics.dielectric = find_setting(*keys, "dielectric");
  electrostatics.field_acts_on_excluded_pairs = inputs.files.format != FileFormat::openmm;
  electrostatics.permittivity = find_number(*keys, "permittivity").value_or(1);
}

void warn_of_electrostatics(const Setup& setup, Warnings& warnings) {
  const PreparedSystem& system = setup.system;
  // A permittivity acts in vacuum too.
  const Value* keys = find_given(setup.deck["forces"], "electrostatics");
  if (keys && !keys->find("permittivity")) {
    warn_if_idle_in_vacuum(setup, "electrostatics", warnings);
    if (system.frame.box && !system.has_charges() && system.forces.lj_pme_remainder == 0) {
      warnings.add_idle(*keys, "the system has no charges");
    }
  }
  const double charge = system.charge();
  if (!setup.plan.pme || std::abs(charge) < 0.05) return;
  warnings.add(setup.deck["system"][setup.files.format ? "topology" : "types"],
               fmt::format("the net charge is {:+.2f} e, so a uniform background neutralises the "
                           "box; counter-ions avoid its artefacts",
                           charge));
}

void describe_electrostatics(const Node& deck, driver::Methods& methods) {
  const Node& method = deck["forces.electrostatics.method"];
  if (!method) return;
  const Node& tolerance = deck["forces.electrostatics.tolerance"];
  const bool is_pme = method.text == "pme";
  methods.say(
      fmt::format("Coulomb forces were computed by {} {}{}.",
                  is_pme ? "smooth particle-mesh Ewald" : "a reaction field",
                  methods.cite(is_pme ? "U. Essmann et al., J. Chem. Phys. 103, 8577 (1995)"
                                      : "I. G. Tironi et al., J. Chem. Phys. 102, 5451 (1995)"),
                  tolerance ? ", to a tolerance of " + tolerance.text : ""));
}

}  // namespace

bool asks_for_electrostatics(const Deck& deck) {
  if (find_given(deck["forces"], "electrostatics")) return true;
  const Value* types = deck["system"].find("types");
  return types && std::ranges::any_of(types->children, [](const Value& type) {
           return type.find("charge") != nullptr;
         });
}

OptionalSetting<ElectrostaticsSettings::Method> read_electrostatics_method(const Deck& deck) {
  using Method = ElectrostaticsSettings::Method;
  const Value* method = deck["forces"]["electrostatics"].find("method");
  if (!method) return std::nullopt;
  return setting_of(*method, method->text == "pme" ? Method::pme : Method::reaction_field);
}

Feature electrostatics_feature() {
  return {.keys = {.forces = {electrostatics_key().by_default("{}")}},
          .read_inputs = [](const Deck& deck,
                            Inputs& inputs) { require_martini_permittivity(deck, inputs.system); },
          .settle_defaults = settle_electrostatics_defaults,
          .read_settings = read_electrostatics,
          .warn = warn_of_electrostatics,
          .describe_system = describe_electrostatics};
}

}  // namespace roil::mdsim
