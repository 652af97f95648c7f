#pragma once

#include <vector>

#include "roil/driver/folder/folder.hpp"

// Release 0.1 kept no record of the files that it wrote. In its folders, a file counts as Roil's
// if its contents or the run's checkpoint show that.
namespace roil::driver {

/// Finds the files of the run that goes on from `checkpoint` as `simulation`.
void inherit_resumed_run(Folder& folder, const Archive& checkpoint, const deck::Deck& deck,
                         const Simulation& simulation);

/// Finds the files of whatever run or ensemble the folder holds.
void inherit_results(Folder& folder, const Program& program, const Options& options);

}  // namespace roil::driver
