#include "roil/model/molecules/prepare/description.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "roil/model/limits.hpp"
#include "roil/model/molecules/selection/selection.hpp"

namespace roil {

std::vector<int> resolve_selection(const Setting<std::string>& selection,
                                   const Topology& topology) {
  std::vector<int> atoms =
      selection.source.locate_errors([&] { return select_atoms(topology, selection.value); });
  if (!atoms.empty()) return atoms;
  // The molecules of an OpenMM System have these names until a file of coordinates gives others.
  const auto is_placeholder = [](const std::string& name) {
    return name == "MOL" || name == "HOH";
  };
  const bool lacks_names = !topology.bonded.of<PeriodicTorsion>().empty() &&
                           std::ranges::all_of(topology.residue_names, is_placeholder);
  selection.source.fail(fmt::format(
      "'{}' selects no atom{}", selection.value,
      lacks_names ? "; the topology names no residue, but a PDB file as 'coordinates' would" : ""));
}

void require_copies_fit(const Setting<std::array<int, 3>>& copies, std::size_t atoms_per_copy) {
  auto total = static_cast<double>(atoms_per_copy);
  for (const int count : copies.value) total *= count;
  if (total <= limits::atoms) return;
  copies.source.fail(fmt::format("gives {:.0f} atoms; the most is {}", total, limits::atoms));
}

}  // namespace roil
