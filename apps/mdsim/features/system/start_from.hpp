#pragma once

#include <optional>

#include "roil/mdsim/system/system.hpp"

namespace roil::mdsim {

/// The state that `start_from` names, if the deck has that key. Both throw InputError.
std::optional<Frame> read_earlier_frame(const deck::Deck& deck);

/// Gives `system` those positions and velocities, and that box if it has one.
void adopt(const deck::Deck& deck, const Frame& earlier, System& system);

/// Whether a format's velocities are half a step older than its positions, as a leapfrog integrator
/// leaves them. Those of Amber, GROMACS and OpenMM do.
bool has_lagging_velocities(FileFormat format);

/// The time step by half of which the system's velocities lag. There is none where they lag by half
/// of a step that their file doesn't state. Throws InputError.
std::optional<double> read_input_timestep(const deck::Deck& deck, const System& system);

}  // namespace roil::mdsim
