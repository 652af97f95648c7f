#pragma once

#include "roil/mdsim/system/system.hpp"
#include "roil/model/molecules/prepare/contacts.hpp"

namespace roil::mdsim {

/// The pairs that are far closer than thermal motion could bring them, each by its own potential.
/// Where that doesn't tell, as with a soft or a tabulated one, no pair counts.
Contacts find_clashes(const System& system, const UnitSystem& units);

}  // namespace roil::mdsim
