#include "roil/model/molecules/alchemy/decoupling.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "roil/model/errors.hpp"
#include "roil/model/limits.hpp"
#include "roil/model/molecules/adjacency.hpp"
#include "roil/model/molecules/describe.hpp"
#include "roil/model/molecules/molecules.hpp"

namespace roil {
namespace {

void require_whole_molecules(const Topology& topology, const std::vector<bool>& is_selected) {
  for (const auto& [i, j] : topology.connections) {
    if (is_selected[i] == is_selected[j]) continue;
    throw InputError(fmt::format(
        "cuts a molecule: it has {} but not {}, which is bonded to it; select whole molecules, or "
        "give a GROMACS topology a state B to change a part of one",
        describe_atom(topology, is_selected[i] ? i : j),
        describe_atom(topology, is_selected[i] ? j : i)));
  }
}

void keep_pairs_whole(const std::vector<int>& molecule, const Topology& topology,
                      const Adjacency& excluded, Alchemy& alchemy) {
  for (const int i : molecule) {
    std::vector<int> skipped(excluded[i].begin(), excluded[i].end());
    std::ranges::sort(skipped);
    for (const int j : molecule) {
      if (j <= i || std::ranges::binary_search(skipped, j)) continue;
      const Atom &first = topology.atoms[i], &second = topology.atoms[j];
      ScaledPair pair{{i, j}, first.charge * second.charge};
      if (!topology.lennard_jones.empty())
        pair.lennard_jones = topology.lennard_jones[first.type * topology.type_count + second.type];
      alchemy.whole_pairs.push_back(pair);
    }
  }
}

/// Whole pairs act directly, and not with one another's images.
void require_distant_images(const Alchemy& alchemy, const Topology& topology, const Frame& frame,
                            Periodic periodic, double cutoff) {
  for (const ScaledPair& pair : alchemy.whole_pairs) {
    const Vec3d direct = frame.positions[pair.atoms[1]] - frame.positions[pair.atoms[0]];
    const Vec3d nearest = frame.box->minimum_image(direct, periodic);
    if (nearest == direct || norm(nearest) >= cutoff) continue;
    throw InputError(fmt::format(
        "{} is within the cutoff of an image of {} in its own molecule; use a larger box",
        describe_atom(topology, pair.atoms[0]), describe_atom(topology, pair.atoms[1])));
  }
}

}  // namespace

void require_few_alchemical_atoms(std::size_t count) {
  if (count <= limits::alchemical_atoms) return;
  throw InputError(
      fmt::format("{} atoms would change, and the limit is {}", count, limits::alchemical_atoms));
}

void decouple(const Decoupling& decoupling, const Frame& frame, Periodic periodic, double cutoff,
              const Topology& topology, Alchemy& alchemy) {
  require_few_alchemical_atoms(alchemy.atoms.size() + decoupling.atoms.size());
  std::vector<bool> is_selected(topology.atoms.size());
  for (const int atom : decoupling.atoms) is_selected[atom] = true;
  require_whole_molecules(topology, is_selected);
  for (const AlchemicalAtom& earlier : alchemy.atoms) {
    if (!is_selected[earlier.atom]) continue;
    throw InputError(
        fmt::format("{} has a state B in the topology, so it can't be decoupled too; leave out "
                    "'decouple' to go from A to B",
                    describe_atom(topology, earlier.atom)));
  }

  const Molecules molecules(topology);
  std::map<int, std::vector<int>> by_molecule;
  for (const int index : decoupling.atoms) {
    const Atom& atom = topology.atoms[index];
    AlchemicalAtom changing{index};
    for (const int end : {0, 1}) {
      changing.charge[end] = decoupling.ends[end].coulomb ? atom.charge : 0;
      changing.type[end] = decoupling.ends[end].vdw ? atom.type : AlchemicalAtom::no_type;
    }
    if (!decoupling.is_intramolecular) {
      changing.whole_molecule = molecules.of_atoms()[index];
      by_molecule[changing.whole_molecule].push_back(index);
    }
    alchemy.atoms.push_back(changing);
  }
  std::ranges::sort(alchemy.atoms, {}, &AlchemicalAtom::atom);

  const Adjacency excluded(topology.atoms.size(), topology.exclusions);
  for (const auto& entry : by_molecule) keep_pairs_whole(entry.second, topology, excluded, alchemy);
  if (frame.box) require_distant_images(alchemy, topology, frame, periodic, cutoff);
}

}  // namespace roil
