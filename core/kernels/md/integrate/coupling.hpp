#pragma once

#include "roil/md/integrate/box_scaling.hpp"
#include "roil/md/integrate/kinetic_sums.hpp"
#include "roil/md/thermostats/velocity_rescaling.hpp"

namespace roil::md {

/// Stochastic cell rescaling (Bernetti and Bussi, J. Chem. Phys. 153, 114107), axis by axis as in
/// Del Tatto et al., Appl. Sci. 12, 1139.
struct CellRescaling {
  HeldAxes axes;
  /// compressibility * interval / tau.
  double mobility = 0;
  Random random{};

  ROIL_HD Vec3d stretch(Vec3d pressure, double volume, double thermal_energy,
                        std::int64_t step) const {
    const Vec3d excess = axes.excess(pressure);
    Vec3d result{1, 1, 1};
    for (int axis = 0; axis < 3; ++axis) {
      if (axes.sharing(axis) == 0) continue;
      const double noise =
          std::sqrt(2 * thermal_energy * mobility / (3 * axes.sharing(axis) * volume));
      // Only a start far from equilibrium meets this bound.
      const double most = greater(0.005, 5 * noise);
      const double pushed = lesser(greater(mobility * excess[axis] / 3, -most), most);
      result[axis] = std::exp(pushed + noise * random.normals(step, axes.group[axis])[0]);
    }
    return result;
  }
};

struct Couplers {
  Thermodynamics thermodynamics;
  Ramp thermal_energy;
  Rescaling thermostat;
  CellRescaling barostat;
  /// The engineering strain that each step adds along each axis.
  Vec3d strain_per_step;
  /// The steps between couplings.
  int period;
};

/// Sets Control::coupling and the new box from the sums, and clears them.
template <class Real>
void couple(Stream& stream, const StepTask<Real>& task, const Couplers& couplers,
            double least_height);

}  // namespace roil::md
