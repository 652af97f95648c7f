#pragma once

// The CSV log of a run.

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "roil/io/output/csv_table.hpp"

namespace roil {

/// A column of a CSV file, with the heading "name [unit]".
struct Column {
  std::string name, unit;
  /// The factor from the solver's values to `unit`.
  double scale = 1;

  std::string heading() const { return unit.empty() ? name : name + " [" + unit + "]"; }
};

/// A run's log: step, time and stage, then one value for each column.
class CsvLog {
 public:
  /// Starts a new log if `kept_bytes` is zero. Otherwise continues after that many bytes, a size
  /// that `sync` returned. Throws InputError if the file is shorter, or has other columns.
  CsvLog(const std::filesystem::path& path, std::string_view time_unit,
         const std::vector<Column>& columns, std::int64_t kept_bytes);

  void append(std::int64_t step, double time, std::string_view stage,
              const std::vector<double>& values);

  std::int64_t sync() { return table_.sync(); }

  /// Whether the log at `path` exists and has a row below its header.
  static bool has_rows(const std::filesystem::path& path);

 private:
  CsvTable table_;
};

}  // namespace roil
