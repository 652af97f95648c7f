#pragma once

#include "roil/mdsim/import/common/settings.hpp"

namespace roil::mdsim::importer {

/// Gives `deck` a variable for each of an .mdp's pull coordinates, and `run` a restraint on it.
void add_pull_coordinates(const Settings& mdp, bool has_index, ImportedRun& run, Entry& deck);

}  // namespace roil::mdsim::importer
