#pragma once

// Replaces files atomically, so that neither a reader nor a crash ever sees half of one.

#include <filesystem>
#include <functional>
#include <ios>
#include <string_view>

namespace roil {

/// Runs `action`, and turns any runtime error from it into an OutputError that names `path`.
void with_output_errors(const std::filesystem::path& path, const std::function<void()>& action);

/// Waits until a file's contents, or a folder's list of names, are on the disk.
void sync_to_disk(const std::filesystem::path& path);

/// Whether a new file is synced, and whether it enters its folder's record (see written_files.hpp).
enum class Replacing {
  /// Recorded, and on the disk when the call returns.
  durably,
  /// Recorded but not synced, so it may be lost if the machine fails.
  quickly,
  /// Synced but not recorded, for a file that is no result of a run. The caller must check what it
  /// replaces.
  unrecorded
};

/// Calls `write` with the path of a temporary file, the draft, and then renames the draft to
/// `path`. Throws OutputError if writing fails, or if the file at `path` is not as Roil wrote it.
void replace_file(const std::filesystem::path& path,
                  const std::function<void(const std::filesystem::path&)>& write,
                  Replacing how = Replacing::durably);

/// Writes or appends to a file, without syncing or recording it. Throws std::system_error.
void write_bytes(const std::filesystem::path& path, std::string_view bytes,
                 std::ios::openmode mode = std::ios::trunc);

}  // namespace roil
