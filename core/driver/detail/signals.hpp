#pragma once

#include <csignal>
#include <map>

#include "roil/driver/detail/stopwatch.hpp"

namespace roil::driver {

/// While one exists, SIGINT, SIGTERM and SIGUSR1 ask for a clean stop, and so does the approach of
/// a time limit.
class StopSignals {
 public:
  /// The limit is in seconds from now. Zero sets none.
  explicit StopSignals(double walltime);
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  static bool received();
  /// Has the effect of such a signal.
  static void request();
  /// Whether it is time to stop, for a run whose checkpoint takes so long.
  bool time_is_up(double checkpoint_seconds = 0) const;

 private:
  std::map<int, struct sigaction> previous_;
  Stopwatch stopwatch_;
  double walltime_;
};

}  // namespace roil::driver
