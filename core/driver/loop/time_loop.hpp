#pragma once

#include "roil/driver/cluster/signals.hpp"
#include "roil/driver/console.hpp"
#include "roil/driver/loop/history.hpp"
#include "roil/driver/loop/recorder.hpp"
#include "roil/driver/loop/step_batcher.hpp"

namespace roil::driver {

/// The time loop of all programs. The solver must have begun the clock's stage, or been restored in
/// it.
struct TimeLoop {
  const Simulation& simulation;
  Solver& solver;
  Recorder& recorder;
  History& history;
  Clock& clock;
  const StopSignals& signals;
  Console& console;
  StepBatcher batcher;
  std::filesystem::path progress_file;
  std::int64_t first_step = clock.step;
  /// Whether the final checkpoint was written ahead of the stop, on SIGCONT.
  bool has_last_checkpoint = false;

  /// Runs every stage that is left, and returns false if a signal stopped it first. Either way, the
  /// last checkpoint is of the state that it ends in.
  bool run();

 private:
  bool must_stop() const;
  bool run_stage(const StagePlan& plan);
};

}  // namespace roil::driver
