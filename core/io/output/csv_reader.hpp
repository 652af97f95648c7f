#pragma once

// Reads back the CSV files that Roil writes, for reports and summaries.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "roil/io/output/csv_log.hpp"

namespace roil {

/// The contents of a CSV file, by column.
struct CsvData {
  std::vector<Column> columns;
  /// Indexed by column, then by row. The column `stage` holds indices into `stages`.
  std::vector<std::vector<double>> values;
  std::vector<std::string> stages;

  /// The index of a column, or -1.
  int find(std::string_view name) const;
};

/// Ignores a last line without a line end, since a run may still be writing it. Throws InputError.
CsvData read_csv(const std::filesystem::path& path);

}  // namespace roil
