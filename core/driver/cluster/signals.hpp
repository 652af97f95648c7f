#pragma once

#include <csignal>
#include <map>

#include "roil/driver/cluster/slurm.hpp"
#include "roil/driver/stopwatch.hpp"

namespace roil::driver {

/// While an instance exists, SIGINT, SIGTERM and the like ask for a clean stop with a checkpoint.
/// So does the approach of a time limit.
class StopSignals {
 public:
  /// Both limits are in seconds from now. A `walltime` of zero sets none.
  explicit StopSignals(double walltime, double left_in_job = no_time_limit);
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  static bool received();
  /// Asks for a stop, as a signal would.
  static void request();
  /// Whether it is time to stop, for a run whose checkpoint takes so long.
  bool time_is_up(double checkpoint_seconds = 0) const;

  /// Whether SIGCONT has arrived, which each thread is told once. Open MPI's mpirun ends its ranks
  /// with SIGCONT, SIGTERM and SIGKILL, a second apart, so a checkpoint that begins at SIGCONT has
  /// twice the time. SIGCONT also follows Ctrl-Z, so it must not stop the run.
  static bool take_kill_warning();
  /// Waits for as long as that SIGTERM may take, and tells whether a stop has been asked for.
  static bool wait_for_request();

 private:
  std::map<int, struct sigaction> previous_;
  Stopwatch stopwatch_;
  double walltime_;
  mutable JobLimit job_limit_;
};

}  // namespace roil::driver
