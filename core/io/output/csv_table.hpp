#pragma once

// Writes CSV files that can be continued after a checkpoint.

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
  /// Starts a new file if `kept_bytes` is zero. Otherwise continues after that many bytes, a size
  /// that `sync` returned. Throws InputError if the file is shorter, or has other headings.
  CsvTable(const std::filesystem::path& path, const std::vector<std::string>& headings,
           std::int64_t kept_bytes);

  /// Formats one row: the texts, then the numbers, which read back to the same doubles.
  static std::string line(const std::vector<std::string>& texts,
                          std::span<const double> numbers = {});
  /// Puts an apostrophe before a name that a spreadsheet would run as a formula.
  static std::string escape_name(const std::string& name);
  /// Like `escape_name`, but leaves a number such as "-1" as it is.
  static std::string escape_value(const std::string& text);
  /// The inverse of `escape_name`.
  static std::string unescape_name(const std::string& cell);
  static std::string header(std::vector<std::string> headings);
  /// Whether the file at `path` starts with these headings, escaped or not.
  static bool has_header(const std::filesystem::path& path,
                         const std::vector<std::string>& headings);
  /// The first line of the file at `path`, with its line end, or an empty string.
  static std::string first_line(const std::filesystem::path& path);

  void append(std::string_view lines) { file_.append(lines); }
  std::int64_t size() const { return file_.size(); }
  /// Puts all rows on the disk, and returns the file's size.
  std::int64_t sync() { return file_.sync(); }

 private:
  OutputFile file_;
};

}  // namespace roil
