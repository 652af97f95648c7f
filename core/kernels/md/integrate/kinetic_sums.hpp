#pragma once

#include "roil/md/forces/pair/dispersion.hpp"
#include "roil/md/integrate/step_task.hpp"

namespace roil::md {

/// Which velocities the kinetic energy is that of.
struct Timing {
  /// Of the half step ahead, which is a trial one. At zero, the stored velocities count.
  double timestep = 0;
  /// The mean of the velocities before and after, and not of their energies. That leaves out the
  /// excess that noise in the forces gives to each half step.
  bool at_step = false;
};

/// Adds up Control::kinetic from the present forces, and moves nothing. `with_forces` adds
/// Control::largest_force and the minimiser's sums.
template <class Real>
void measure(Stream& stream, const StepTask<Real>& task, Timing timing, bool with_forces);

/// Turns the sums into the quantities that are controlled and reported.
struct Thermodynamics {
  double total_mass;
  bool remove_com_motion;
  int degrees_of_freedom;
  DispersionCorrection dispersion;

  ROIL_HD Vec3d drift(const KineticSums& sums) const {
    return remove_com_motion ? sums.momentum / total_mass : Vec3d{};
  }

  ROIL_HD double kinetic_energy(const KineticSums& sums) const {
    return greater(sums.kinetic_energy - dot(drift(sums), sums.momentum) / 2, 0.0);
  }

  /// Each constraint group counts as one particle, so constraint forces don't enter.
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
