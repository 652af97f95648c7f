#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "roil/io/text/fields.hpp"
#include "roil/io/text/text_lines.hpp"
#include "roil/model/limits.hpp"
#include "roil/model/vec3.hpp"

// Text files of free format, line by line. All failures are InputErrors with file and line.
namespace roil {

/// A line of a file whose name outlives it.
struct Place {
  std::string_view file;
  std::size_t line = 0;

  /// "FILE:LINE".
  std::string text() const;
  [[noreturn]] void fail(std::string_view cause) const;

  /// Fails where there are more of `what` than one of the `limits` allows.
  void require_at_most(std::size_t count, std::size_t limit, std::string_view what) const;

  double real(std::string_view word) const;
  int integer(std::string_view word) const;
};

/// The words of a line, as views of a text that outlives it.
struct Record : Place {
  std::vector<std::string_view> words;
  std::string_view comment;

  std::size_t size() const { return words.size(); }
  /// These fail where the line is too short.
  std::string_view operator[](std::size_t column) const;
  double real(std::size_t column) const { return Place::real((*this)[column]); }
  int integer(std::size_t column) const { return Place::integer((*this)[column]); }
  Vec3d vector(std::size_t first) const { return {real(first), real(first + 1), real(first + 2)}; }
  /// A number that counts `what` from 1 to `count`, as an index from 0.
  int index(std::size_t column, std::size_t count, std::string_view what) const;
  /// An integer that is not negative.
  std::size_t count(std::size_t column) const;

  /// All numbers from column `first` on.
  std::vector<double> reals(std::size_t first) const;
  /// The words from column `first` on, with one space between them.
  std::string joined(std::size_t first = 0) const;
};

class TextFile {
 public:
  /// Fails for a file in an encoding of 16 bits.
  explicit TextFile(const std::filesystem::path& path);
  TextFile(const TextFile&) = delete;
  TextFile& operator=(const TextFile&) = delete;

  const std::string& name() const { return name_; }
  std::string_view text() const { return text_; }
  /// The line that was read last.
  Place place() const { return {name_, lines_.count()}; }

  std::optional<Line> next_line() { return lines_.next(); }
  /// Fails at the end of the file, saying that `what` is missing.
  std::string_view line(std::string_view what);

  /// The next line with words before any `comment_mark`.
  std::optional<Record> next_record(char comment_mark = '#');
  Record record(std::string_view what);
  /// `line` as the record of the line that was read last.
  Record split(std::string_view line, char comment_mark = '\n') const;

  [[noreturn]] void fail_for_end(std::string_view what) const;

 private:
  std::string name_, text_;
  TextLines lines_;
};

/// Fails unless the atoms of a term all differ.
void require_distinct(const Place& place, std::span<const int> atoms);

}  // namespace roil
