#pragma once

// Byte-order marks and line ends, as the editors of different systems leave them.

#include <string>
#include <string_view>

namespace roil {

/// Whether the bytes start with a byte-order mark of UTF-16.
bool is_utf16(std::string_view bytes);

/// If the lines of `text` end in a carriage return alone, replaces those by newlines.
std::string with_newlines(std::string text);

/// The text of a file without its UTF-8 byte-order mark, and `with_newlines`. Throws an InputError
/// that starts with `file_name` if the text is in UTF-16.
std::string decode_text(std::string bytes, std::string_view file_name);

}  // namespace roil
