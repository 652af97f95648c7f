#pragma once

// samples.csv: a row for each window in each round, with its energy in all windows.

#include <filesystem>
#include <string>
#include <vector>

#include "roil/mdsim/windows/windows.hpp"

namespace roil::mdsim {

inline constexpr const char* samples_file = "samples.csv";

/// Those after step, time and stage: `window`, `replica`, `u_0`, `u_1`, ... and the values.
std::vector<Column> sample_columns(const Windows& windows);

/// The samples of one stage, by window.
struct StageSamples {
  explicit StageSamples(int windows) : series(windows), times(windows), replicas(windows) {}

  /// Adds the rows of `stage` in a folder's file. Throws InputError if the file is not of these
  /// windows, or has a window that an earlier file had.
  void read(const std::filesystem::path& folder, const Windows& windows, const std::string& stage);

  bool have_exchanged() const;
  /// How often a replica has gone from one end of the windows to the other and back.
  int round_trips() const;

  std::vector<statistics::WindowSeries> series;
  std::vector<std::vector<double>> times;
  std::vector<std::vector<int>> replicas;
};

}  // namespace roil::mdsim
