#pragma once

#include <vector>

#include "roil/model/vec3.hpp"

namespace roil::lbm {

/// Statistics over all fluid cells, in lattice units.
struct Totals {
  /// Means. Energy and dissipation are per unit mass, and the subgrid model's share is left out.
  double kinetic_energy, dissipation, enstrophy;
  double mass, max_speed;
  /// That of the fluid, in cells.
  double volume;
  struct Load {
    Vec3d force, torque;
  };
  /// By body: the mean of the last step and the next, which cancels the lattice's flicker between
  /// even and odd steps. A surface that touches no fluid counts as being at zero pressure.
  std::vector<Load> loads;
  struct Budget {
    double mean;
    /// What diffuses into the fluid in a step, by patch: through each face, and then from each
    /// body.
    std::vector<double> inflows;
  };
  /// By scalar.
  std::vector<Budget> budgets;
};

}  // namespace roil::lbm
