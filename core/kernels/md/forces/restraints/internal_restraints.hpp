#pragma once

// Flat-bottomed wells on distances, angles and dihedral angles of single atoms.

#include <memory>
#include <vector>

#include "roil/md/forces/force.hpp"
#include "roil/model/molecules/settings.hpp"

namespace roil::md {

/// Their energy counts in the term "restraint". Within a molecule they measure the whole molecule,
/// and between molecules the nearest images. `restraints` outlive the result.
template <class Real>
std::unique_ptr<Force> make_internal_restraints(const std::vector<InternalRestraint>& restraints);

}  // namespace roil::md
