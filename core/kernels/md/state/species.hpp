#pragma once

#include <vector>

#include "roil/model/molecules/topology.hpp"

namespace roil {
struct Alchemy;
}

namespace roil::md {

/// The atoms' charges, masses and Lennard-Jones types in the form that kernels use, indexed by id.
struct Species {
  /// With `merge_types`, unused types are dropped, and all types without Lennard-Jones terms become
  /// the one type `no_lennard_jones`.
  Species(const Topology& topology, bool merge_types, const Alchemy* alchemy = nullptr);

  /// Multiplied by the square root of Coulomb's constant, so that q q / r is an energy.
  std::vector<double> charge;
  /// Zero for a virtual site.
  std::vector<double> inverse_mass;
  std::vector<int> type;
  int type_count = 1;
  /// The number of atoms of each type.
  std::vector<double> population;
  /// The entry for types a and b is at a * type_count + b.
  std::vector<LennardJones> lennard_jones;

  double total_mass = 0, least_mass = 0;

  /// With alchemy, 1 for each atom whose nonbonded terms change, and otherwise empty. Such an atom
  /// is in no pair list. Its `charge` is the larger of its two, and its `type` the topology's.
  std::vector<char> is_alchemical;

  /// The product of an excluded pair's charges, or zero if the alchemical force takes the pair.
  double excluded_charges(AtomPair pair) const {
    if (!is_alchemical.empty() && (is_alchemical[pair[0]] || is_alchemical[pair[1]])) return 0;
    return charge[pair[0]] * charge[pair[1]];
  }
};

}  // namespace roil::md
