#include "roil/io/text/text_file.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include <fmt/format.h>
#include <zlib.h>

#include "roil/model/errors.hpp"

namespace roil {

void read_blocks(const std::filesystem::path& path, std::size_t max_bytes,
                 const std::function<void(std::string_view)>& consume) {
  const auto error = [&](std::string_view cause) {
    return InputError(fmt::format("{}: can't be read: {}", path.string(), cause));
  };
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) throw error(std::strerror(errno));
  const bool is_plain = is_regular_file(path) && gzdirect(file.get()) == 1;
  const std::size_t limit = is_plain ? max_bytes : std::min(max_bytes, limits::unpacked_bytes);
  const auto require_room = [&](std::size_t bytes) {
    if (bytes <= limit) return;
    throw error(fmt::format("it holds more than the limit of {} MB{}", limit / 1'000'000,
                            limit < max_bytes ? "; give it as a plain file, unpacked" : ""));
  };
  if (is_plain) require_room(file_size(path));

  std::array<char, 1 << 16> block;
  std::size_t total = 0;
  // From zlib 1.3.2 on, each read clears the status of the one before it.
  int status = Z_OK;
  for (int size = 1; size > 0 && status == Z_OK;) {
    size = gzread(file.get(), block.data(), block.size());
    gzerror(file.get(), &status);
    if (size <= 0) continue;
    require_room(total += size);
    consume({block.data(), static_cast<std::size_t>(size)});
  }
  if (status == Z_ERRNO) throw error(std::strerror(errno));
  if (status == Z_BUF_ERROR) throw error("the gzipped data is cut short");
  if (status != Z_OK) throw error("the gzipped data is damaged");
}

std::string read_text(const std::filesystem::path& path, std::size_t max_bytes) {
  // A first pass refuses a file that is too large before it takes any memory.
  std::size_t size = 0;
  if (std::error_code unknown; is_regular_file(path, unknown))
    read_blocks(path, max_bytes, [&](std::string_view block) { size += block.size(); });
  std::string text;
  text.reserve(size);
  read_blocks(path, max_bytes, [&](std::string_view block) { text += block; });
  return text;
}

bool file_starts_with(const std::filesystem::path& path, std::string_view start) {
  std::string found(start.size(), '\0');
  return std::ifstream(path, std::ios::binary).read(found.data(), std::ssize(found)) &&
         found == start;
}

}  // namespace roil
