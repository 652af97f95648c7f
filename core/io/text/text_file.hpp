#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "roil/model/limits.hpp"

namespace roil {

/// Hands the bytes of a file to `take`, in order, and unpacked if it is gzipped. Throws InputError
/// for a file that is missing, unreadable, too large, or packed and cut short.
void read_blocks(const std::filesystem::path& path, std::size_t most_bytes,
                 const std::function<void(std::string_view)>& take);

/// The same as one text.
std::string read_text(const std::filesystem::path& path,
                      std::size_t most_bytes = limits::file_bytes);

/// Whether there is a file at `path` whose first bytes are `start`.
bool file_starts_with(const std::filesystem::path& path, std::string_view start);

}  // namespace roil
