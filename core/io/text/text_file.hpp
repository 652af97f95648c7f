#pragma once

// Reads input files, which may be gzipped, within a limit on their size.

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "roil/model/limits.hpp"

namespace roil {

/// Passes the bytes of a file to `consume` block by block, unpacked if the file is gzipped. Throws
/// InputError if the file is missing, unreadable, too large, or packed and cut short.
void read_blocks(const std::filesystem::path& path, std::size_t max_bytes,
                 const std::function<void(std::string_view)>& consume);

/// Like `read_blocks`, but returns all the bytes. Text still needs `decode_text`.
std::string read_text(const std::filesystem::path& path,
                      std::size_t max_bytes = limits::file_bytes);

/// Whether there is a file at `path` whose first bytes are `start`.
bool file_starts_with(const std::filesystem::path& path, std::string_view start);

}  // namespace roil
