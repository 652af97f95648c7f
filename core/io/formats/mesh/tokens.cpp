#include "roil/io/formats/mesh/tokens.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "roil/model/errors.hpp"

namespace roil::mesh_files {

std::string_view take_word(std::string_view& text) {
  const auto is_blank = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  const auto begin = std::find_if_not(text.begin(), text.end(), is_blank);
  const auto end = std::find_if(begin, text.end(), is_blank);
  text = {end, text.end()};
  return {begin, end};
}

std::uint64_t to_unsigned(std::string_view bytes, bool big_endian) {
  std::uint64_t value = 0;
  for (std::size_t k = 0; k < bytes.size(); ++k) {
    value = value * 256 + static_cast<unsigned char>(bytes[big_endian ? k : bytes.size() - 1 - k]);
  }
  return value;
}

void normalize_text(std::string& text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] >= 'A' && text[i] <= 'Z') text[i] += 'a' - 'A';
    if (text[i] == '\r' && text[i + 1] != '\n') text[i] = '\n';
  }
}

void fail_at(const Line& line, const std::string& cause) {
  throw InputError(fmt::format("line {}: {}{}", line.number, cause,
                               line.terminated ? "" : "; the file is cut short"));
}

}  // namespace roil::mesh_files
