#pragma once

// The second line of an extended XYZ frame: its KEY=VALUE pairs, its columns and its cell.

#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "roil/io/formats/common/file_contents.hpp"
#include "roil/io/text/records.hpp"

namespace roil::xyz {

class Header {
 public:
  struct Column {
    std::string name;  ///< In lower case.
    std::size_t first, size;
  };

  /// `line` is the one that was read last from `file`.
  Header(const TextFile& file, std::string_view line);

  const TextLocation& location() const { return words_; }
  /// The value of `key`, which must be in lower case. Empty if the line has no such key.
  std::string setting(const std::string& key) const;

  /// The first of these columns that the file has, or null. Fails unless it has one of `sizes`.
  const Column* column(std::initializer_list<const char*> names,
                       std::initializer_list<std::size_t> sizes) const;
  /// The number of words on an atom's line.
  std::size_t width() const { return width_; }

  /// Gives `coordinates` their box and periodic axes. `length` is the file's unit of length.
  /// Returns whether the atoms had to be rotated.
  bool read_cell(double length, CoordinateFile& coordinates) const;

 private:
  void read_settings(std::string_view line);
  void read_columns();
  Record values(const std::string& key, std::size_t count) const;
  std::optional<Periodic> stated_periodic() const;

  Record words_;
  std::map<std::string, std::string> settings_;
  std::map<std::string, Column> columns_;
  std::size_t width_ = 0;
};

/// Parses T or F, in any of their spellings.
bool read_logical(const TextLocation& location, std::string_view word);

}  // namespace roil::xyz
