#pragma once

#include <filesystem>

#include "roil/model/archive.hpp"

namespace roil {

/// Puts `archive` at `path` as one HDF5 file. The file is on the disk when this returns, and a
/// failure or a kill at any instant leaves the one that was there before. Throws OutputError.
///
/// Unless `previous` is empty, that earlier file moves there. A kill may then leave only it.
void write_checkpoint(const std::filesystem::path& path, const Archive& archive,
                      const std::filesystem::path& previous = {});

/// A checkpoint is missing, cut or damaged.
struct LostCheckpoint : InputError {
  using InputError::InputError;
};

/// With the last two, its arrays are distant, and the file stays open until the archive ends.
enum class Loading { whole, checked, trusting };

/// Throws LostCheckpoint, or InputError for a later format version.
Archive read_checkpoint(const std::filesystem::path& path, Loading loading = Loading::whole);

}  // namespace roil
