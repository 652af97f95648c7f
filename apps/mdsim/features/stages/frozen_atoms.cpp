// `frozen`: atoms that stay in place during a stage. Those that the system's file fixes always do.

#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/setup/setup.hpp"
#include "roil/mdsim/setup/values.hpp"
#include "roil/model/molecules/constraints/networks.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

Key frozen_key() {
  return text("frozen", "the atoms that stay in place")
      .about("They move only with the box. An atom that is constrained to one is frozen too.")
      .optional();
}

void read_frozen_atoms(const Value& stage, const Setup& setup, md::Stage& settings) {
  const Topology& topology = setup.system.topology;
  const Value* key = stage.find("frozen");
  std::vector<bool> is_selected(topology.atoms.size());
  if (key) {
    const std::vector<int> atoms = read_selection(*key, topology);
    key->blame([&] { require_whole_networks(topology, atoms); });
    for (const int atom : atoms) is_selected[atom] = true;
  }
  for (int atom = 0; atom < std::ssize(topology.atoms); ++atom) {
    if (is_selected[atom] || topology.atoms[atom].is_fixed) settings.frozen.push_back(atom);
  }
  if (settings.frozen.size() < topology.atoms.size()) return;
  if (key) key->fail("leaves no atom free");
  stage.fail("has no atom to move: the system's file holds all of them in place");
}

}  // namespace

Feature frozen_atoms_feature() {
  return {.keys = {.stage = {frozen_key()}}, .read_stage = read_frozen_atoms};
}

}  // namespace roil::mdsim
