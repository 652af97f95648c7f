#pragma once

// The folder that PLUMED works in: how it gets its inputs, and how it goes back to a checkpoint.

#include <filesystem>

#include "roil/model/archive.hpp"

namespace roil::mdsim {

/// Makes `folder`, with a copy of `input` and of the files that it names. A folder that is there
/// already is renamed to NAME.old1, NAME.old2 and so on.
void make_plumed_folder(const std::filesystem::path& input, const std::filesystem::path& folder);

/// Puts the folder's files on the disk, and returns their sizes, and the contents of those that
/// PLUMED replaces as it goes. `input` is the name of the copy.
Archive mark_plumed_files(const std::filesystem::path& folder, const std::filesystem::path& input);

/// Drops what has been written since `mark_plumed_files`. Throws InputError if a file has lost
/// data.
void rewind_plumed_files(const std::filesystem::path& folder, const Archive& marks);

}  // namespace roil::mdsim
