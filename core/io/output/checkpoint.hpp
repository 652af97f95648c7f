#pragma once

// Checkpoint files: an Archive in HDF5, with checksums.

#include <filesystem>

#include "roil/model/archive.hpp"

namespace roil {

/// Writes `archive` to `path` atomically. The file is on the disk when this returns, and a failure
/// or a kill at any instant leaves the earlier file intact. Throws OutputError.
///
/// If `previous` is given, the earlier file is renamed to it. After a kill, only `previous` may
/// exist.
void write_checkpoint(const std::filesystem::path& path, const Archive& archive,
                      const std::filesystem::path& previous = {});

/// A checkpoint is missing, truncated or damaged.
struct LostCheckpoint : InputError {
  using InputError::InputError;
};

/// `eager` reads all entries into memory. The other two make each array an Archive::LazyArray, and
/// keep the file open for as long as the archive lives. `lazy_unchecked` also skips the arrays'
/// checksums.
enum class Loading { eager, lazy, lazy_unchecked };

/// Throws LostCheckpoint, or InputError for a later format version.
Archive read_checkpoint(const std::filesystem::path& path, Loading loading = Loading::eager);

}  // namespace roil
