#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "roil/driver/json_file.hpp"
#include "roil/driver/loop/block_average.hpp"
#include "roil/driver/program.hpp"
#include "roil/io/output/csv_reader.hpp"

namespace roil::driver {

/// What one run's folder holds so far.
struct Results {
  struct Stage {
    std::string name;
    /// Its rows in the log.
    std::size_t first, end;
    bool is_timeless;
    /// By column. A timeless stage has none.
    std::map<std::string, BlockAverage> averages;
  };

  /// Throws InputError for a run of another program. Without `keeps_rows` only averages remain.
  Results(const Program& program, const std::filesystem::path& folder, bool keeps_rows);

  const Stage* find_stage(const std::string& name) const;

  std::filesystem::path folder;
  /// From `describe_run`, and the summary, which is empty until the run has ended.
  Json state, summary;
  deck::Node deck;
  CsvData log;
  std::vector<Stage> stages;
};

/// The columns of a log that come before its values.
inline constexpr int step_column = 0, time_column = 1, stage_column = 2, first_value_column = 3;

}  // namespace roil::driver
