#pragma once

#include "roil/md/integrate/integrator.hpp"
#include "roil/md/stepping/host_state.hpp"
#include "roil/md/system/system.hpp"

namespace roil::md {

/// Atoms in the very same place push each other in no direction. If there are any, this moves all
/// atoms a little at random.
void part_coinciding_atoms(const System& system, Frame& frame);

/// Moves the atoms the least that meets the constraints, and stops the frozen ones. Throws
/// InstabilityError if no move does.
void apply_constraints(const System& system, Frame& frame);

/// Maxwell's distribution under the constraints, scaled to the exact temperature.
std::vector<Vec3d> draw_velocities(const System& system, const Frame& frame, double temperature,
                                   const Thermodynamics& thermodynamics);

/// Stretches the box by a factor along each axis. Each constraint group moves as a whole.
void stretch_frame(const System& system, Vec3d stretch, Frame& frame);

/// Throws InputError if a collective restraint has no clear meaning in the frame.
Anchors find_anchors(const System& system, const Frame& frame);

/// Free flight at the highest temperature in sight, until the motion has been measured.
VerletBufferTuner::Motion expected_motion(const System& system, const Frame& frame,
                                          double timestep);

}  // namespace roil::md
