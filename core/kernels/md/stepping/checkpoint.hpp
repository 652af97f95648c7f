#pragma once

// The entries of a checkpoint under "md/". The loading functions throw InputError.

#include <optional>

#include "roil/md/stepping/host_state.hpp"

namespace roil::md {

void save_state(const HostState& state, Archive& archive);
HostState load_state(const Archive& archive, int atoms, bool has_box);

/// The frame alone, with however many atoms the archive has.
Frame load_frame(const Archive& archive);
/// HostState::timestep, if the archive has it.
std::optional<double> load_timestep(const Archive& archive);

}  // namespace roil::md
