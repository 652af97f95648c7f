#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "roil/io/output/csv_log.hpp"

namespace roil {

/// One of Roil's own CSV files, by column.
struct CsvData {
  std::vector<Column> columns;
  /// The column `stage` holds indices into `stages`.
  std::vector<std::vector<double>> values;
  std::vector<std::string> stages;

  /// The index of a column, or -1.
  int find(std::string_view name) const;
};

/// A run may be writing the file, so a last line without its end is left out. Throws InputError.
CsvData read_csv(const std::filesystem::path& path);

}  // namespace roil
