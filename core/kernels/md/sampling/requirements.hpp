#pragma once

// Which systems and stages can be measured rightly.

#include "roil/model/molecules/frame.hpp"
#include "roil/model/molecules/settings.hpp"

namespace roil::md {

/// The most bins of a profile, and the most lags of a correlation.
inline constexpr int max_profile_bins = 10'000, max_lags = 20'000;

/// Whether the energy and the virial can be shared out among the atoms. They can't with charges,
/// constraints or virtual sites.
bool has_atom_stresses(const Topology& topology, const ForceSettings& forces);

/// Throws InputError, with the cause, unless the stage's profiles and Green-Kubo sums can be right.
void require_valid_sampling(const Topology& topology, const Frame& frame,
                            const ForceSettings& forces, const Stage& stage);

}  // namespace roil::md
