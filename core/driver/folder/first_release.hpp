#pragma once

#include <vector>

#include "roil/driver/folder/folder.hpp"

// Release 0.1 kept no record of the files that it wrote. In its folders, a file counts as Roil's
// if its contents or the run's checkpoint show that.
namespace roil::driver {

/// Marks as Roil's the files of the run that resumes from `checkpoint`.
void adopt_resumed_run(OutputFolder& folder, const Archive& checkpoint, const deck::Deck& deck,
                       const Simulation& simulation);

/// Marks as Roil's the files of whatever run or ensemble the folder holds.
void adopt_results(OutputFolder& folder, const Program& program, const Options& options);

}  // namespace roil::driver
