#pragma once

#include <vector>

#include "md/systems.hpp"

namespace roil::testing {

struct DirectSums {
  double lj = 0, coulomb = 0;
  std::vector<Vec3d> forces;
};

/// The nonbonded terms with no list and no mesh: every pair, and Ewald's sum wave by wave, to
/// about 1e-8. Lennard-Jones terms are cut off plainly.
DirectSums direct_sums(const Sample& sample);

}  // namespace roil::testing
