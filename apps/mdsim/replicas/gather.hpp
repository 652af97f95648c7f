#pragma once

// Collects what the MPI ranks know of their own replicas. These calls are collective.

#include <vector>

#include "roil/device/ranks/communicator.hpp"
#include "roil/model/archive.hpp"

namespace roil::mdsim {

/// Each row is filled on one rank, and empty on the others. Afterwards all ranks have all rows.
void share_rows(const Communicator& ranks, std::vector<std::vector<double>>& rows);

/// Adds the entries of the other ranks' archives to the root's.
void gather_archives(const Communicator& ranks, Archive& archive);

/// Like `Archive::group`, but it also reads the arrays that are not in memory yet.
Archive load_group(const Archive& archive, const std::string& prefix);

}  // namespace roil::mdsim
