#include "roil/mdsim/setup/values.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "roil/model/limits.hpp"
#include "roil/model/molecules/selection/selection.hpp"

namespace roil::mdsim {

using deck::Value;

std::vector<int> read_selection(const Value& selection, const Topology& topology) {
  std::vector<int> atoms = selection.blame([&] { return select_atoms(topology, selection.text); });
  if (!atoms.empty()) return atoms;
  // These are what the molecules of an OpenMM System are called until a file names them.
  const auto is_stand_in = [](const std::string& name) { return name == "MOL" || name == "HOH"; };
  const std::vector<std::string>& names = topology.residue_names;
  const bool lacks_names = !topology.bonded.of<PeriodicTorsion>().empty() &&
                           std::all_of(names.begin(), names.end(), is_stand_in);
  selection.fail(fmt::format(
      "'{}' selects no atom{}", selection.text,
      lacks_names ? "; the topology names no residue, but a PDB file as 'coordinates' would" : ""));
}

std::array<int, 3> read_counts(const Value& list, std::size_t atoms) {
  std::array<int, 3> counts{};
  auto total = static_cast<double>(atoms);
  for (int axis = 0; axis < 3; ++axis) {
    counts[axis] = static_cast<int>(list.children[axis].integer);
    total *= counts[axis];
  }
  if (total > limits::atoms) {
    list.fail(fmt::format("gives {:.0f} atoms; the most is {}", total, limits::atoms));
  }
  return counts;
}

std::vector<std::string> read_texts(const Value* list) {
  std::vector<std::string> texts;
  if (!list) return texts;
  for (const Value& item : list->children) texts.push_back(item.text);
  return texts;
}

}  // namespace roil::mdsim
