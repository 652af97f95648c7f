#pragma once

#include "roil/mdsim/import/common/settings.hpp"

namespace roil::mdsim::importer {

/// Turns an .mdp file's free-energy settings into the `alchemy` of its run.
void add_free_energy(const Request& request, const Settings& mdp, ImportedRun& run);

}  // namespace roil::mdsim::importer
