#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "roil/io/text/text_lines.hpp"

// Words and numbers in a line of text, free or in the fixed-width fields of Fortran programs.

namespace roil {

/// What is wrong with a line. The caller knows the file, and makes an InputError of it.
struct FieldError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The words that blanks separate.
std::vector<std::string_view> split_words(std::string_view text);

/// Replaces `fields` with the line's columns of `width` characters, without their blanks.
void split_columns(const Line& line, std::size_t width, std::vector<std::string_view>& fields);

/// As `split_columns`, for numbers: they may touch where they keep to their columns, and blanks
/// separate them on a line that was typed freely. Throws FieldError if the file ends inside one.
void split_numbers(const Line& line, std::size_t width, std::vector<std::string_view>& fields);

/// These throw FieldError for anything but a finite number. Exponents may be as in 1.5D+2
/// or 1.5-102.
int parse_integer(std::string_view field);
double parse_real(std::string_view field);

/// Whether a word starts as a number does.
bool looks_numeric(std::string_view word);

/// Whether a word has two decimal points, as where a number fills its column.
bool has_touching_numbers(const std::vector<std::string_view>& words);

/// The start of `text`, fit for a message: a file of another kind must not fill the terminal with
/// control characters.
std::string printable(std::string_view text);

}  // namespace roil
