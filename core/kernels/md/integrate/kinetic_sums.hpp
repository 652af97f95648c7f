#pragma once

// The sums over atoms that give the temperature and the pressure.

#include "roil/md/forces/pair/dispersion.hpp"
#include "roil/md/integrate/step_task.hpp"

namespace roil::md {

/// How the kinetic energy at the positions' time is found from leapfrog's half steps.
struct KineticEstimator {
  /// The time step of a trial update, which gives the half step ahead. With zero, the stored
  /// velocities count as they are.
  double timestep = 0;
  /// Takes the energy of the two half steps' mean velocity, and not the mean of their energies.
  /// That leaves out the excess that random forces give to each half step.
  bool averages_velocities = false;
};

/// Adds up Control::kinetic from the present forces, and moves nothing. `with_forces` adds
/// Control::largest_force and the sums that FIRE needs.
template <class Real>
void sum_kinetic(Stream& stream, const StepTask<Real>& task, KineticEstimator estimator,
                 bool with_forces);

/// Turns the sums into the quantities that are controlled and reported.
struct Thermodynamics {
  double total_mass;
  bool remove_com_motion;
  int degrees_of_freedom;
  DispersionCorrection dispersion;

  /// The velocity of the centre of mass, where that is removed.
  ROIL_HD Vec3d drift(const KineticSums& sums) const {
    return remove_com_motion ? sums.momentum / total_mass : Vec3d{};
  }

  /// Without that of the drift.
  ROIL_HD double kinetic_energy(const KineticSums& sums) const {
    return greater(sums.kinetic_energy - dot(drift(sums), sums.momentum) / 2, 0.0);
  }

  /// (sum of m v v + sum of r f) / V. Each constraint group counts as one particle at its centre of
  /// mass, so the constraints' forces don't enter.
  ROIL_HD Symmetric<double> pressure(Symmetric<double> virial, const KineticSums& sums,
                                     double volume) const {
    virial += sums.internal_virial * -1;
    virial += sums.momentum_flux;
    virial.add_outer(drift(sums), -sums.momentum);
    virial.add_diagonal(dispersion.virial / (3 * volume));
    return virial * (1 / volume);
  }
};

}  // namespace roil::md
