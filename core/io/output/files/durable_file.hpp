#pragma once

#include <filesystem>
#include <functional>
#include <ios>
#include <string_view>

namespace roil {

/// Runs `action`, which writes to `path`, and reports its failure as an OutputError.
void writing(const std::filesystem::path& path, const std::function<void()>& action);

/// Waits until a file's contents, or a folder's list of names, are on the disk.
void sync_to_disk(const std::filesystem::path& path);

enum class Replacing {
  /// The file is in its folder's record, and on the disk when the call returns.
  durably,
  /// It is in the record, and may be lost if the machine fails.
  quickly,
  /// It is no result of a run, so it is in no record. The caller has checked what it replaces.
  unrecorded
};

/// Has `write` make a file at the path that it is given, and renames that to `path`. Readers, and a
/// restart after a kill, find the whole old file or the whole new one. Throws OutputError, also
/// where the old file is not as Roil wrote it.
void replace_file(const std::filesystem::path& path,
                  const std::function<void(const std::filesystem::path&)>& write,
                  Replacing how = Replacing::durably);

/// Makes, overwrites or adds to a file, with no sync and no record. Throws std::system_error.
void write_bytes(const std::filesystem::path& path, std::string_view bytes,
                 std::ios::openmode mode = std::ios::trunc);

}  // namespace roil
