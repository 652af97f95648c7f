#pragma once

#include <cmath>
#include <cstdint>

#include "roil/device/loops/random.hpp"
#include "roil/md/integrate/box_scaling.hpp"

namespace roil::md {

/// The barostat: stochastic cell rescaling (Bernetti and Bussi, J. Chem. Phys. 153, 114107), axis
/// by axis as in Del Tatto et al., Appl. Sci. 12, 1139. The logarithm of a length changes by
/// mobility (P - P0) / 3 + sqrt(2 kT mobility / (3 n V)) R, where n axes scale together and R is a
/// standard normal number.
struct CellRescaling {
  PressureAxes axes;
  /// compressibility * interval / tau.
  double mobility = 0;

  /// The factors on the box's lengths along x, y and z.
  ROIL_HD Vec3d box_scale(Vec3d pressure, double volume, double thermal_energy, Random random,
                          std::int64_t step) const {
    const Vec3d excess = axes.excess(pressure);
    Vec3d result{1, 1, 1};
    for (int axis = 0; axis < 3; ++axis) {
      if (axes.group_size(axis) == 0) continue;
      const double noise =
          std::sqrt(2 * thermal_energy * mobility / (3 * axes.group_size(axis) * volume));
      // Only a start far from equilibrium meets this bound.
      const double limit = greater(0.005, 5 * noise);
      const double strain = lesser(greater(mobility * excess[axis] / 3, -limit), limit);
      result[axis] = std::exp(strain + noise * random.normals(step, axes.group[axis])[0]);
    }
    return result;
  }
};

}  // namespace roil::md
