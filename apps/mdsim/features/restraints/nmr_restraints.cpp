// `nmr_restraints`: Amber's flat-bottomed restraints on distances, angles and dihedral angles.

#include "roil/io/formats/amber/nmr_restraints.hpp"

#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/setup/setup.hpp"
#include "roil/mdsim/setup/values.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

Key nmr_restraints_key() {
  return record("nmr_restraints", "Amber's restraints on distances, angles and dihedral angles",
                {file("file", "the `&rst` namelists, which an mdin names as `DISANG`"),
                 quantity("fc", Quantity::number, "the number for the word FC in that file")
                     .about("CHARMM-GUI's `dihe.restraint` has it for each force constant, in "
                            "kcal/mol/rad^2.")
                     .at_least(0)
                     .optional()})
      .or_single()
      .optional();
}

void read_nmr_file(const Value& stage, const Setup& setup, md::Stage& settings) {
  const Value* keys = stage.find("nmr_restraints");
  if (!keys) return;
  if (setup.deck.units.is_reduced())
    keys->fail("has Amber's units, so it does not go with 'units: lj'");
  const Value& path = (*keys)["file"];
  settings.internal_restraints = path.blame([&] {
    return amber::read_nmr_restraints(path.text, setup.system.topology.atoms.size(),
                                      find_number(*keys, "fc"));
  });
}

}  // namespace

Feature nmr_restraints_feature() {
  return {.keys = {.stage = {nmr_restraints_key()}}, .read_stage = read_nmr_file};
}

}  // namespace roil::mdsim
