#pragma once

#include <filesystem>
#include <string>

namespace roil {

/// "crc32:HEX:SIZE" of a file's unpacked contents, so packing it changes nothing. Throws
/// InputError.
std::string fingerprint(const std::filesystem::path& path);

}  // namespace roil
