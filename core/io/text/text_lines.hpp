#pragma once

// Splits a text into numbered lines.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>

namespace roil {

inline constexpr std::string_view blanks = " \t\r";

constexpr std::string_view trim_end(std::string_view text) {
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

constexpr std::string_view trim(std::string_view text) {
  return trim_end(text.substr(std::min(text.find_first_not_of(blanks), text.size())));
}

struct Line {
  std::string_view text;  ///< Without trailing blanks.
  std::size_t number;     ///< From 1.
  bool terminated;        ///< False if the file ends before this line's newline.
};

/// Iterates over the lines of a text, which must outlive it. A copy continues from the same line.
class TextLines {
 public:
  explicit TextLines(std::string_view text) : rest_(text) {}

  std::optional<Line> next() {
    if (rest_.empty()) return std::nullopt;
    const std::size_t end = rest_.find('\n');
    const Line line{trim_end(rest_.substr(0, end)), ++count_, end != std::string_view::npos};
    rest_.remove_prefix(line.terminated ? end + 1 : rest_.size());
    return line;
  }

  /// The number of the line that was returned last.
  std::size_t count() const { return count_; }

 private:
  std::string_view rest_;
  std::size_t count_ = 0;
};

}  // namespace roil
