#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "roil/io/output/csv_table.hpp"

namespace roil {

struct Column {
  std::string name, unit;
  /// The factor from the solver's values to `unit`.
  double scale = 1;

  std::string heading() const { return unit.empty() ? name : name + " [" + unit + "]"; }
};

/// A run's log: step, time and stage, then one value for each column.
class CsvLog {
 public:
  /// Starts the log, or with `kept_bytes` from an earlier `sync`, goes on from there. Throws
  /// InputError if the file is then shorter than that, or has other columns.
  CsvLog(const std::filesystem::path& path, std::string_view time_unit,
         const std::vector<Column>& columns, std::int64_t kept_bytes);

  void append(std::int64_t step, double time, std::string_view stage,
              const std::vector<double>& values);

  std::int64_t sync() { return table_.sync(); }

  /// Whether there is a log at `path` with anything below its header.
  static bool has_rows(const std::filesystem::path& path);

 private:
  CsvTable table_;
};

}  // namespace roil
