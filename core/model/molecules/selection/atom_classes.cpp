#include "roil/model/molecules/selection/atom_classes.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "roil/model/molecules/adjacency.hpp"

namespace roil {
namespace {

/// For each residue, whether it has atoms with all three names.
std::vector<bool> residues_with(const Topology& topology, std::array<std::string_view, 3> names) {
  std::vector<std::array<bool, 3>> found(topology.residue_names.size());
  for (const Atom& atom : topology.atoms) {
    std::string name = atom.name;
    std::replace(name.begin(), name.end(), '*', '\'');  // Older files write C3* for C3'.
    for (std::size_t k = 0; k < names.size(); ++k) found[atom.residue][k] |= name == names[k];
  }
  std::vector<bool> complete(found.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    complete[i] = found[i] == std::array{true, true, true};
  }
  return complete;
}

/// Flags the atoms of each candidate residue that is bonded to another residue.
std::vector<bool> polymer_atoms(const Topology& topology, const std::vector<bool>& candidates) {
  std::vector<bool> linked(candidates.size());
  for (const auto& [i, j] : topology.connections) {
    const int first = topology.atoms[i].residue, second = topology.atoms[j].residue;
    if (first != second) linked[first] = linked[second] = true;
  }
  std::vector<bool> members;
  members.reserve(topology.atoms.size());
  for (const Atom& atom : topology.atoms) {
    members.push_back(candidates[atom.residue] && linked[atom.residue]);
  }
  return members;
}

}  // namespace

std::vector<bool> protein_atoms(const Topology& topology) {
  constexpr std::array<std::string_view, 5> caps = {"ACE", "NME", "NMA", "NHE", "NH2"};
  std::vector<bool> residues = residues_with(topology, {"N", "CA", "C"});
  for (std::size_t i = 0; i < residues.size(); ++i) {
    if (std::count(caps.begin(), caps.end(), topology.residue_names[i]) > 0) residues[i] = true;
  }
  return polymer_atoms(topology, residues);
}

std::vector<bool> nucleic_atoms(const Topology& topology) {
  return polymer_atoms(topology, residues_with(topology, {"C3'", "C4'", "C5'"}));
}

std::vector<bool> ion_atoms(const Topology& topology) {
  const Adjacency bonded(topology);
  std::vector<bool> ions(topology.atoms.size());
  for (std::size_t i = 0; i < ions.size(); ++i) {
    ions[i] = bonded[i].empty() && topology.atoms[i].charge != 0;
  }
  return ions;
}

}  // namespace roil
