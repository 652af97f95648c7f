#pragma once

#include <vector>

#include "roil/model/molecules/topology.hpp"

namespace roil::md {

/// The topology's per-atom parameters as the kernels use them, by id.
struct Species {
  /// With `merge_types`, unused types are dropped, and all without Lennard-Jones terms become one.
  Species(const Topology& topology, bool merge_types);

  /// Times the square root of Coulomb's constant.
  std::vector<double> charge;
  /// Zero for a virtual site.
  std::vector<double> inverse_mass;
  std::vector<int> type;
  int type_count = 1;
  /// The number of atoms of each type.
  std::vector<double> population;
  std::vector<LennardJones> lennard_jones;

  double total_mass = 0, least_mass = 0;
};

}  // namespace roil::md
