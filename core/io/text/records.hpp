#pragma once

// Reads text files of free format, line by line. Every failure is an InputError with file and line.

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

namespace roil {

/// A line of a file, for messages. The file's name must outlive it.
struct TextLocation {
  std::string_view file;
  std::size_t line = 0;

  /// Returns "FILE:LINE".
  std::string text() const;
  [[noreturn]] void fail(std::string_view cause) const;

  /// Fails if `count` exceeds `limit`, one of model/limits.hpp. `what` names the things counted.
  void require_at_most(std::size_t count, std::size_t limit, std::string_view what) const;

  /// Parse a word of this line, or fail.
  double real(std::string_view word) const;
  int integer(std::string_view word) const;
};

/// The words of a line. They are views of a text that must outlive the record.
struct Record : TextLocation {
  std::vector<std::string_view> words;
  std::string_view comment;

  std::size_t size() const { return words.size(); }
  /// The functions that take a column fail if the line is too short.
  std::string_view operator[](std::size_t column) const;
  double real(std::size_t column) const { return TextLocation::real((*this)[column]); }
  int integer(std::size_t column) const { return TextLocation::integer((*this)[column]); }
  Vec3d vector(std::size_t first) const { return {real(first), real(first + 1), real(first + 2)}; }
  /// Reads a number from 1 to `count`, and returns it counted from 0. `what` names it in a message.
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
  /// Reads the whole file. Fails if it is in UTF-16.
  explicit TextFile(const std::filesystem::path& path);
  TextFile(const TextFile&) = delete;
  TextFile& operator=(const TextFile&) = delete;

  const std::string& name() const { return name_; }
  std::string_view text() const { return text_; }
  /// The line that was read last.
  TextLocation location() const { return {name_, lines_.count()}; }

  std::optional<Line> next_line() { return lines_.next(); }
  /// Returns the next line. At the end of the file, fails and says that `what` is missing.
  std::string_view line(std::string_view what);

  /// The next line that has any words before its `comment_mark`.
  std::optional<Record> next_record(char comment_mark = '#');
  /// Like `next_record`, but fails at the end of the file.
  Record record(std::string_view what);
  /// Splits `line` into a record, whose location is the line that was read last.
  Record split(std::string_view line, char comment_mark = '\n') const;

  /// Fails, saying that the file is empty or that it ends before `what`.
  [[noreturn]] void fail_for_end(std::string_view what) const;

 private:
  std::string name_, text_;
  TextLines lines_;
};

/// Fails unless the atoms of a term all differ.
void require_distinct(const TextLocation& location, std::span<const int> atoms);

}  // namespace roil
