#pragma once

// Words and numbers in a line of text, in free format or in the fixed-width fields of Fortran.

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "roil/io/text/text_lines.hpp"

namespace roil {

/// A fault in a line. The caller knows the file and the line number, and turns this into an
/// InputError.
struct FieldError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Splits `text` at blanks.
std::vector<std::string_view> split_words(std::string_view text);

/// Replaces `fields` with the line's columns of `width` characters, without their blanks.
void split_columns(const Line& line, std::size_t width, std::vector<std::string_view>& fields);

/// Like `split_columns`, for numbers. They may touch as long as they keep to their columns, and a
/// line that was typed freely is split at blanks. Throws FieldError if the file ends inside a
/// number.
void split_numbers(const Line& line, std::size_t width, std::vector<std::string_view>& fields);

/// Both throw FieldError for anything but a finite number. Fortran's exponents, as in 1.5D+2
/// and 1.5-102, are accepted.
int parse_integer(std::string_view field);
double parse_real(std::string_view field);

/// Whether a word starts as a number does.
bool looks_numeric(std::string_view word);

/// Whether a word has two decimal points, as where a number fills its column.
bool has_touching_numbers(const std::vector<std::string_view>& words);

/// The start of `text`, with a question mark for each character that isn't printable ASCII, so that
/// a message about a binary file stays readable.
std::string printable(std::string_view text);

}  // namespace roil
