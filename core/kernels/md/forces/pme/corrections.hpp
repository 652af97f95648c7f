#pragma once

// Forces that take out of a mesh's sum what doesn't belong in it.

#include <memory>
#include <vector>

#include "roil/md/forces/force.hpp"
#include "roil/md/forces/pme/parameters.hpp"
#include "roil/md/state/species.hpp"

namespace roil::md {

/// Cancels what Lennard-Jones PME adds for the excluded pairs.
template <class Real>
std::unique_ptr<Force> make_excluded_dispersion(Stream& stream, const Species& species,
                                                const std::vector<AtomPair>& exclusions,
                                                double splitting);

/// Cancels the Coulomb forces between a slab and its images along z (Yeh and Berkowitz, J. Chem.
/// Phys. 111, 3155), with the terms for a net charge Q of Ballenegger et al., J. Chem. Phys. 131,
/// 094107. For the mesh's volume V and height L,
///   E = 2 pi / V ((sum q z)^2 - Q sum q z^2 - (Q L)^2 / 12).
template <class Real>
std::unique_ptr<Force> make_slab_correction(Stream& stream, const Species& species,
                                            const PmeParameters& parameters);

}  // namespace roil::md
