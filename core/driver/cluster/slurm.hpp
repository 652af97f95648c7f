#pragma once

#include <atomic>
#include <future>
#include <limits>
#include <mutex>
#include <optional>
#include <string>

#include "roil/driver/console.hpp"
#include "roil/driver/stopwatch.hpp"

namespace roil::driver {

constexpr double no_time_limit = std::numeric_limits<double>::infinity();

/// The seconds in "[HOURS:]MINUTES:SECONDS" or "DAYS-HOURS[:MINUTES[:SECONDS]]".
std::optional<double> read_slurm_time(const std::string& text);

/// The seconds until the time limit of this process's Slurm job, or `no_time_limit` outside a job.
double seconds_left_in_job(Console& console);

/// Tracks a job's time limit, which `scontrol update` may change while the job runs.
class JobLimit {
 public:
  explicit JobLimit(double seconds_left) : limit_(seconds_left) {}

  /// The limit, in seconds since construction. Any thread may call this and `refresh`, and neither
  /// waits for Slurm.
  double seconds() const { return limit_; }
  /// Queries Slurm in the background, more often as `stop_time` nears.
  void refresh(double stop_time);

 private:
  std::mutex mutex_;
  Stopwatch stopwatch_;
  std::atomic<double> limit_;
  double asked_at_ = 0;
  std::future<std::optional<double>> answer_;
};

}  // namespace roil::driver
