#pragma once

// A checksum that tells whether an input file has changed since a run started.

#include <filesystem>
#include <string>

namespace roil {

/// Returns "crc32:HEX:SIZE" of the unpacked contents, so gzipping a file keeps its fingerprint.
/// Throws InputError.
std::string fingerprint(const std::filesystem::path& path);

}  // namespace roil
