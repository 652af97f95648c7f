#pragma once

#include <cmath>
#include <cstdint>

#include "roil/device/loops/random.hpp"
#include "roil/md/integrate/box_scaling.hpp"

namespace roil::md {

/// The barostat: stochastic cell rescaling (Bernetti and Bussi, J. Chem. Phys. 153, 114107), axis
/// by axis as in Del Tatto et al., Appl. Sci. 12, 1139. The logarithm of a length changes by
/// mobility (P - P0) / 3 + sqrt(2 kT mobility / (3 n V)) R, where n axes scale together and R is a
/// standard normal number. A shear stands for two entries of their strain tensor, so it changes by
/// 2 mobility (P - P0) / 3 + sqrt(4 kT mobility / (3 V)) R.
struct CellRescaling {
  PressureAxes axes;
  /// compressibility * interval / tau.
  double mobility = 0;
  /// Adds -surface_tension A to the enthalpy, where A is the box's area in the xy plane.
  double surface_tension = 0;

  ROIL_HD Deformation<double> deformation(const Symmetric<double>& pressure, const Box& box,
                                          double thermal_energy, Random random,
                                          std::int64_t step) const {
    // `id` picks the random number, which axes that scale together share.
    const auto strain = [&](double drift, double noise, int id) {
      // Only a start far from equilibrium meets this bound.
      const double limit = greater(0.005, 5 * noise);
      return lesser(greater(drift, -limit), limit) + noise * random.normals(step, id)[0];
    };
    const double volume = box.volume(), pull = surface_tension / box.c.z;
    const Vec3d excess = axes.excess(pressure.diagonal() + Vec3d{pull, pull, 0});
    Deformation<double> result;
    for (int axis = 0; axis < 3; ++axis) {
      if (axes.group_size(axis) == 0) continue;
      const double noise =
          std::sqrt(2 * thermal_energy * mobility / (3 * axes.group_size(axis) * volume));
      result.stretch[axis] = std::exp(strain(mobility * excess[axis] / 3, noise, axes.group[axis]));
    }
    for (int k = 0; k < 3; ++k) {
      if (!axes.shears[k]) continue;
      result.shear[k] = strain(2 * mobility * axes.shear_excess(pressure)[k] / 3,
                               std::sqrt(4 * thermal_energy * mobility / (3 * volume)), 3 + k);
    }
    return result;
  }
};

}  // namespace roil::md
