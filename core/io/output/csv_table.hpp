#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "roil/io/output/files/output_file.hpp"

namespace roil {

/// A CSV file that gains rows while a run lasts.
class CsvTable {
 public:
  /// Starts the file, or with `kept_bytes` from an earlier `sync`, goes on from there. Throws
  /// InputError if the file is then shorter than that, or has other headings.
  CsvTable(const std::filesystem::path& path, const std::vector<std::string>& headings,
           std::int64_t kept_bytes);

  /// One line of the file, whose numbers read back to the same doubles.
  static std::string line(const std::vector<std::string>& texts,
                          std::span<const double> numbers = {});
  /// A name as a cell. One that a spreadsheet would take for a formula gets an apostrophe first.
  static std::string cell_for(const std::string& name);
  /// The same for a value as a user typed it, in which a number stays a number.
  static std::string cell_for_value(const std::string& text);
  static std::string name_in(const std::string& cell);
  static std::string header(std::vector<std::string> headings);
  /// Whether the file at `path` starts with these headings, with or without such apostrophes.
  static bool has_header(const std::filesystem::path& path,
                         const std::vector<std::string>& headings);
  /// That of the file at `path`, with its line end. Empty if there is none.
  static std::string first_line(const std::filesystem::path& path);

  void append(std::string_view lines) { file_.append(lines); }
  std::int64_t size() const { return file_.size(); }
  /// Puts all rows on the disk, and returns the file's size.
  std::int64_t sync() { return file_.sync(); }

 private:
  OutputFile file_;
};

}  // namespace roil
