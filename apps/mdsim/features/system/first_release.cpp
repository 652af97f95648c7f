#include "roil/mdsim/features/system/first_release.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "roil/io/deck/defaults.hpp"
#include "roil/mdsim/features/features.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

/// Sets the key at `path`, unless the deck has that key or lacks the record that would hold it.
void set_if_absent(Node& node, const std::string& path, const std::string& yaml) {
  const std::size_t dot = path.rfind('.');
  const Node& record = dot == std::string::npos ? node : node[path.substr(0, dot)];
  if (record.form == Node::Form::map && !node[path]) apply_override(node, path + "=" + yaml);
}

std::map<std::string, const Node*> stages_by_name(const Node& document) {
  std::map<std::string, const Node*> stages;
  for (const Node& stage : document["stages"].children) stages[stage["name"].text] = &stage;
  return stages;
}

/// Release 0.1 did not read these from a file.
void forget_later_readings(const Deck& /*deck*/, Inputs& inputs) {
  if (!inputs.first_release_deck) return;
  MolecularSystem& system = inputs.system;
  system.topology.residue_numbers.clear();
  system.topology.residue_insertions.clear();
  system.stated.family = ForceFieldFamily::other;
  system.stated.couplings.clear();
  system.stated.direct_arms.clear();
}

/// In release 0.1, a topology's position restraints acted in every stage that didn't release them.
void keep_first_restraints(Deck& deck, const Inputs& inputs) {
  if (!inputs.first_release_deck || inputs.system.restraints.empty()) return;
  const auto first_stages = stages_by_name(*inputs.first_release_deck);
  for (Value& stage : child_to_edit(deck.root, "stages").children) {
    if (first_stages.contains(stage["name"].text)) {
      set_default(stage, "topology_restraints", "1", deck.units);
    }
  }
}

}  // namespace

void keep_first_defaults(Node& document, const Node& first) {
  const bool is_reduced = first["units"].text == "lj";
  if (!is_reduced) set_if_absent(document, "forces.manybody.units", "metal");
  const auto stages = std::ranges::find(document.children, "stages", &Node::name);
  if (stages == document.children.end()) return;
  const auto first_stages = stages_by_name(first);
  bool is_at_rest = false;
  for (Node& stage : stages->children) {
    const bool starts_at_rest = std::exchange(is_at_rest, stage.find("minimize") != nullptr);
    const auto found = first_stages.find(stage["name"].text);
    if (found == first_stages.end()) continue;
    for (const char* path : {"barostat.compressibility", "minimize.max_force", "minimize.max_steps",
                             "minimize.box.tolerance"}) {
      if (const Node& value = (*found->second)[path]) set_if_absent(stage, path, value.text);
    }
    // These two thermostats drew no velocities for atoms at rest.
    const std::string& thermostat = stage["thermostat.type"].text;
    if (starts_at_rest && (thermostat == "langevin" || thermostat == "dpd")) {
      set_if_absent(stage, "velocities", is_reduced ? "{temperature: 0}" : "{temperature: 0 K}");
    }
  }
}

Feature first_release_feature() {
  return {.read_inputs = forget_later_readings, .settle_defaults = keep_first_restraints};
}

}  // namespace roil::mdsim
