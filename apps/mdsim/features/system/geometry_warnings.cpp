// Warns of overstretched bonds and of clashes in the first frame, and says what would remove them.

#include <fmt/core.h>

#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/setup/warnings.hpp"
#include "roil/model/molecules/describe.hpp"
#include "roil/model/molecules/prepare/clashes.hpp"

namespace roil::mdsim {
namespace {

void warn_of_geometry(const Setup& setup, Warnings& warnings) {
  const PreparedSystem& system = setup.system;
  const SourcePlace& source = system.positions_source;
  const deck::Value* first_stage = setup.stages.empty() ? nullptr : &setup.stage_keys(0);
  std::string advice;
  if (first_stage && !first_stage->find("minimize")) {
    advice = source.key == "system.chains" ? "; start with a stage that has a 'soft' pair potential"
                                           : "; start with a 'minimize' stage";
  }
  if (system.long_bonds.count > 0) warnings.add(source, system.long_bonds.description + advice);

  // A stage with one of these keys is there to push overlapping atoms apart.
  for (const char* name : {"pair", "pair_scale", "max_move"}) {
    if (first_stage && first_stage->find(name)) return;
  }
  const Contacts clashes = find_clashes(system);
  if (!clashes.closest) return;
  warnings.add(
      source,
      fmt::format("pairs of atoms that clash: {}, down to {} between {} and {}{}", clashes.count,
                  system.units.show(clashes.closest->distance, Quantity::length, 3),
                  describe_atom(system.topology, clashes.closest->atoms[0]),
                  describe_atom(system.topology, clashes.closest->atoms[1]), advice));
}

}  // namespace

Feature geometry_warnings_feature() { return {.warn = warn_of_geometry}; }

}  // namespace roil::mdsim
