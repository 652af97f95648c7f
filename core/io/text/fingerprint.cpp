#include "roil/io/text/fingerprint.hpp"

#include <cstdint>
#include <string_view>

#include <fmt/core.h>
#include <zlib.h>

#include "roil/io/text/text_file.hpp"

namespace roil {

std::string fingerprint(const std::filesystem::path& path) {
  uLong sum = 0;
  std::size_t size = 0;
  // There is no limit on the size, since the file may be a checkpoint.
  read_blocks(path, SIZE_MAX, [&](std::string_view block) {
    sum = crc32_z(sum, reinterpret_cast<const Bytef*>(block.data()), block.size());
    size += block.size();
  });
  return fmt::format("crc32:{:08x}:{}", sum, size);
}

}  // namespace roil
