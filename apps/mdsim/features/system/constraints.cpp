// `system.constraints` and `system.hydrogen_mass`, which both allow longer time steps.

#include <fmt/core.h>

#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/setup/setup.hpp"
#include "roil/mdsim/setup/values.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

std::vector<Key> constraint_keys() {
  return {choice("constraints", {"none", "water", "h-bonds", "all-bonds", "from-file"},
                 "the distances that are held fixed")
              .about("An OpenMM System has `from-file` by default, as has a .top with flexible "
                     "water or Martini's beads. LAMMPS files get none.")
              .by_default("h-bonds")
              .optional()
              .only_with("topology"),
          quantity("hydrogen_mass", Quantity::mass, "the mass of each hydrogen outside water")
              .positive()
              .optional()
              .only_with("topology")};
}

void settle_constraints_default(Deck& deck, const Inputs& inputs) {
  if (inputs.files.format != FileFormat::amber && inputs.files.format != FileFormat::gromacs &&
      inputs.files.format != FileFormat::charmm) {
    deck.withdraw_default("system.constraints");
  }
}

void read_constraints(const Deck& deck, const Inputs& /*inputs*/, SystemSettings& settings) {
  settings.hydrogen_mass = find_setting(deck["system"], "hydrogen_mass");
  const Value* key = deck["system"].find("constraints");
  if (!key) return;
  settings.constraints =
      setting_of(*key, key->pick<Constraints>({{"none", Constraints::none},
                                               {"water", Constraints::water},
                                               {"h-bonds", Constraints::h_bonds},
                                               {"all-bonds", Constraints::all_bonds},
                                               {"from-file", Constraints::stated}}));
}

void note_overridden_constraints(Setup& setup, const Archive* /*resumed*/) {
  const Value* key = setup.deck["system"].find("constraints");
  if (!key || key->text == "from-file" || setup.files.format != FileFormat::openmm ||
      setup.purpose != Setup::Purpose::dynamics) {
    return;
  }
  setup.system.notes.push_back(
      fmt::format("{}: {} overrides the file's own", key->path, key->text));
}

void describe_constraints(const Node& deck, driver::Methods& methods) {
  const std::string& constraints = deck["system.constraints"].text;
  if (constraints == "water" || constraints == "h-bonds" || constraints == "all-bonds") {
    methods.say(fmt::format(
        "Any water was held rigid by SETTLE {}.",
        methods.cite("S. Miyamoto and P. A. Kollman, J. Comput. Chem. 13, 952 (1992)")));
  }
  if (constraints == "h-bonds" || constraints == "all-bonds") {
    methods.say(
        fmt::format("{} were held by SHAKE's equations {}.",
                    constraints == "h-bonds" ? "Other bonds to hydrogen" : "All other bonds",
                    methods.cite("J.-P. Ryckaert, G. Ciccotti and H. J. C. Berendsen, J. "
                                 "Comput. Phys. 23, 327 (1977)")));
  }
  if (const Node& mass = deck["system.hydrogen_mass"]) {
    methods.say(fmt::format("Hydrogens outside water had a mass of {}.", mass.text));
  }
}

}  // namespace

Feature constraints_feature() {
  return {.keys = {.system = constraint_keys()},
          .settle_defaults = settle_constraints_default,
          .read_settings = read_constraints,
          .complete = note_overridden_constraints,
          .describe_system = describe_constraints};
}

}  // namespace roil::mdsim
