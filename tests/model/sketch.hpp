#pragma once

#include <string>
#include <vector>

#include "roil/model/molecules/adjacency.hpp"
#include "roil/model/molecules/elements.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil {

/// Builds small topologies by hand. An atom's element is the first letter of its name.
struct Sketch : Topology {
  /// Adds a residue with bonds between its own atoms, and returns its first atom.
  int residue(const std::string& name, const std::vector<std::string>& atom_names,
              const std::vector<AtomPair>& joined = {}) {
    const int first = static_cast<int>(atoms.size());
    for (const std::string& atom_name : atom_names) {
      const int number = element_from_symbol(atom_name.substr(0, 1));
      atoms.push_back({.name = atom_name,
                       .mass = element_mass(number),
                       .element = number,
                       .residue = static_cast<int>(residue_names.size())});
    }
    residue_names.push_back(name);
    for (const auto& [i, j] : joined) join(first + i, first + j);
    return first;
  }

  void join(int i, int j, double length = 0.1) {
    bonded.add(HarmonicBond{{i, j}, 1000, length});
    connections.push_back(ordered(i, j));
    exclusions.push_back(ordered(i, j));
  }

  int water() { return residue("WAT", {"O", "H1", "H2"}, {{0, 1}, {2, 0}}); }

  int methanol() {
    return residue("MOH", {"H1", "C", "H2", "H3", "O", "HO"},
                   {{0, 1}, {1, 2}, {1, 3}, {1, 4}, {4, 5}});
  }

  /// A chain of carbons, one in each residue.
  int chain(int length) {
    const int first = residue("BEAD", {"C"});
    for (int k = 1; k < length; ++k) join(first + k - 1, residue("BEAD", {"C"}));
    return first;
  }
};

}  // namespace roil
