#pragma once

#include "roil/md/forces/restraints/group_images.hpp"

namespace roil::mdsim {

/// Throws InputError for a target of a restraint on a named variable that the variable can't reach:
/// a negative size, or a place where a periodic image would be nearer.
void require_reachable_target(const md::CollectiveRestraint& restraint,
                              const md::Variable& variable, const md::GroupImages& images);

}  // namespace roil::mdsim
