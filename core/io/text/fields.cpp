#include "roil/io/text/fields.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>

#include <fmt/format.h>

namespace roil {
namespace {

template <class Number>
std::optional<Number> from_text(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// Fortran may write D for E, and leaves the letter out to fit an exponent of three digits.
std::string with_plain_exponent(std::string_view field) {
  std::string text(field);
  if (const auto letter = text.find_first_of("Dd"); letter != std::string::npos) {
    text[letter] = 'E';
  } else if (const auto sign = text.find_last_of("+-");
             text.size() > 4 && sign == text.size() - 4) {
    text.insert(sign, 1, 'E');
  }
  return text;
}

[[noreturn]] void refuse_field(std::string_view field, std::string_view expected) {
  if (field.starts_with('*')) {
    throw FieldError("asterisks stand where a number was too large for its field");
  }
  if (field.find("\u00A0") != std::string_view::npos || field.starts_with("\u2212")) {
    throw FieldError("a no-break space or a typographic minus stands where a plain one belongs");
  }
  throw FieldError(fmt::format("expected {}, but found '{}'", expected, printable(field)));
}

/// Whether each column holds one word that reaches its right edge, or else the end of the line.
bool keeps_to_columns(std::string_view text, std::size_t width) {
  for (std::size_t i = 1; i < text.size(); ++i) {
    const bool last_in_column = i % width == width - 1, first_in_column = i % width == 0;
    if (text[i] == ' ' && (last_in_column || (!first_in_column && text[i - 1] != ' '))) {
      return false;
    }
  }
  return text.find('\t') == std::string_view::npos;
}

}  // namespace

std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  for (text = trim(text); !text.empty(); text = trim(text.substr(words.back().size()))) {
    words.push_back(text.substr(0, text.find_first_of(blanks)));
  }
  return words;
}

void split_columns(const Line& line, std::size_t width, std::vector<std::string_view>& fields) {
  fields.clear();
  for (std::size_t start = 0; start < line.text.size(); start += width) {
    fields.push_back(trim(line.text.substr(start, width)));
  }
}

void split_numbers(const Line& line, std::size_t width, std::vector<std::string_view>& fields) {
  if (!keeps_to_columns(line.text, width)) {
    fields = split_words(line.text);
  } else if (line.text.size() % width != 0 && !line.terminated) {
    throw FieldError("the file is cut short in the middle of a number");
  } else {
    split_columns(line, width, fields);
  }
}

bool looks_numeric(std::string_view word) {
  const std::size_t first = word.find_first_not_of("+-.");
  return first < word.size() && word[first] >= '0' && word[first] <= '9';
}

bool has_touching_numbers(const std::vector<std::string_view>& words) {
  return std::ranges::any_of(
      words, [](std::string_view word) { return word.find('.') != word.rfind('.'); });
}

std::string printable(std::string_view text) {
  std::string shown(text.substr(0, 40));
  std::replace_if(
      shown.begin(), shown.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return shown;
}

int parse_integer(std::string_view field) {
  const auto value = from_text<int>(field);
  if (!value) refuse_field(field, "an integer");
  return *value;
}

double parse_real(std::string_view field) {
  auto value = from_text<double>(field);
  if (!value) value = from_text<double>(with_plain_exponent(field));
  if (!value) refuse_field(field, "a number");
  if (!std::isfinite(*value)) refuse_field(field, "a finite number");
  return *value;
}

}  // namespace roil
