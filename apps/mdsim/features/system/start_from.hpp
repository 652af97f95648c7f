#pragma once

// `start_from`: another run's checkpoint as the first frame. Without that key, the velocities are
// those of the coordinates' file.

#include "roil/io/formats/system_files.hpp"

namespace roil::mdsim {

/// Whether a format's velocities are half a step older than its positions, as a leapfrog integrator
/// leaves them. That holds for Amber, GROMACS and OpenMM.
bool has_half_step_velocities(FileFormat format);

}  // namespace roil::mdsim
