#pragma once

#include "roil/device/loops/random.hpp"
#include "roil/md/integrate/step_task.hpp"

namespace roil::md {

/// The friction and noise of a Langevin bath over one step.
struct Bath {
  double retention;
  Ramp thermal_energy;
  Random random;
};

struct Leapfrog {
  double timestep;
  /// A longer move means that the run has blown up.
  double longest_move;
  /// Faster atoms are slowed to this. Zero sets no limit.
  double speed_limit;
  bool in_bath;
  Bath bath;
};

/// Turns forces into the next positions and velocities. A `coupled` step applies Control::coupling.
template <class Real>
void leap(Stream& stream, const StepTask<Real>& task, const Leapfrog& leapfrog, bool coupled);

/// Makes velocities that lag by half of one time step lag by half of another. It needs the forces.
template <class Real>
void change_timestep(Stream& stream, const StepTask<Real>& task, double from, double to);

/// Writes the velocities at the positions' own time, and changes nothing. It needs the forces.
template <class Real>
void gather_velocities_on_step(Stream& stream, const StepTask<Real>& task, double timestep,
                               Vec3d* by_id);

}  // namespace roil::md
