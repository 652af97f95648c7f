#pragma once

// Finds atoms that overlap so much that dynamics would blow up.

#include "roil/model/molecules/prepare/contacts.hpp"
#include "roil/model/molecules/prepare/system.hpp"

namespace roil {

/// The pairs that are far closer than thermal motion could bring them, each judged by its own
/// potential. Pairs with a soft or a tabulated potential never count.
Contacts find_clashes(const MolecularSystem& system);

}  // namespace roil
