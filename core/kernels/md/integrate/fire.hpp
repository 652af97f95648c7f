#pragma once

#include "roil/md/integrate/box_scaling.hpp"
#include "roil/md/integrate/kinetic_sums.hpp"

namespace roil::md {

/// FIRE (Bitzek et al., Phys. Rev. Lett. 97, 170201): dynamics that is steered downhill, and
/// stopped whenever it climbs. It needs no energies, so single precision doesn't stall it.
struct Minimizer {
  static constexpr double first_mixing = 0.25;

  double max_force;
  double first_timestep;
  /// No atom moves further in a step, however hard it clashes.
  double longest_move;
  /// Inside this distance, forces fall to zero. That also keeps a hydrogen without Lennard-Jones
  /// terms from sinking into an opposite charge.
  double soft_core;
  /// The strains along the held axes are further coordinates, of this inertia.
  HeldAxes axes;
  double box_inertia, pressure_tolerance;
  Thermodynamics thermodynamics;

  Descent start() const { return {first_timestep, first_mixing}; }
};

/// Takes a step from the measured sums, and clears them. Halts the clock instead once converged.
template <class Real>
void descend(Stream& stream, const StepTask<Real>& task, const Minimizer& minimizer,
             double least_height);

}  // namespace roil::md
