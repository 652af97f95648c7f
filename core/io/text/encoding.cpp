#include "roil/io/text/encoding.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "roil/model/errors.hpp"

namespace roil {

bool is_utf16(std::string_view bytes) {
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
}

std::string with_newlines(std::string text) {
  if (std::ranges::find(text, '\n') == text.end()) std::ranges::replace(text, '\r', '\n');
  return text;
}

std::string decode_text(std::string bytes, std::string_view file_name) {
  if (is_utf16(bytes)) {
    throw InputError(fmt::format("{}:1: the file is in UTF-16; save it as UTF-8", file_name));
  }
  constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
  if (bytes.starts_with(utf8_mark)) bytes.erase(0, utf8_mark.size());
  return with_newlines(std::move(bytes));
}

}  // namespace roil
