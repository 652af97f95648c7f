#pragma once

#include "roil/io/formats/common/read_options.hpp"
#include "roil/mdsim/import/common/settings.hpp"

namespace roil::mdsim::importer {

/// How the topology is read under one file's `define` and `include`.
ReadOptions mdp_read_options(const Settings& mdp);

/// Turns the files' `define` and `include` into keys of their runs, one for each file. A deck reads
/// its topology once, so the defines that switch position restraints become each stage's
/// restraints.
void add_defines(const Request& request, const std::vector<Settings>& files,
                 std::vector<ImportedRun>& runs, Problems& problems);

}  // namespace roil::mdsim::importer
