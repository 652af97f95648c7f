#pragma once

// Words, numbers and points, as the mesh parsers take them off the front of a text.

#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include <fmt/core.h>

#include "roil/io/text/text_lines.hpp"
#include "roil/model/vec3.hpp"

namespace roil::mesh_files {

/// Removes the next word from `text`, and returns it. At the end of the text, the word is empty.
std::string_view take_word(std::string_view& text);

/// Nothing unless the whole word is a number of type `T`.
template <class T>
std::optional<T> to_number(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  return error == std::errc{} && end == word.data() + word.size() ? std::optional(value)
                                                                  : std::nullopt;
}

/// The unsigned integer that up to eight bytes hold.
std::uint64_t to_unsigned(std::string_view bytes, bool big_endian);

/// Puts a text in lower case, and makes a newline of each carriage return that no newline follows.
void normalize_text(std::string& text);

/// Throws an InputError with the line's number.
[[noreturn]] void fail_at(const Line& line, const std::string& cause);

/// Removes three finite coordinates from `text`, which is the rest of `line`. Throws InputError.
/// Each is parsed as a `Parsed`, and then rounded to a float. The choice of `Parsed` matters only
/// for a number halfway between two floats.
template <class Parsed>
Vec3<float> take_point(std::string_view& text, const Line& line) {
  Vec3<float> point{};
  for (int axis = 0; axis < 3; ++axis) {
    const std::string_view word = take_word(text);
    if (word.empty()) fail_at(line, "a point needs three coordinates");
    const std::optional<double> value = to_number<double>(word);
    if (!value || !std::isfinite(*value))
      fail_at(line, fmt::format("the coordinate '{:.30}' is not a finite number", word));
    point[axis] = static_cast<float>(*value);
    if constexpr (std::is_same_v<Parsed, float>)
      point[axis] = to_number<float>(word).value_or(point[axis]);
  }
  return point;
}

}  // namespace roil::mesh_files
