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

/// Until the limit of the Slurm job that this process is in, or else `no_time_limit`.
double seconds_left_in_job(Console& console);

/// Follows that limit, which `scontrol update` may change while the job runs.
class JobLimit {
 public:
  explicit JobLimit(double seconds_left) : limit_(seconds_left) {}

  /// Times are in seconds since this was made. Any thread may call these, and none waits for Slurm.
  double seconds() const { return limit_; }
  /// Asks now and then, so that the answer is fresh at `stop_time`.
  void refresh(double stop_time);

 private:
  std::mutex mutex_;
  Stopwatch stopwatch_;
  std::atomic<double> limit_;
  double asked_at_ = 0;
  std::future<std::optional<double>> answer_;
};

}  // namespace roil::driver
