#include "roil/driver/loop/time_loop.hpp"

#include "roil/driver/loop/progress.hpp"

namespace roil::driver {

bool TimeLoop::run() {
  const std::vector<StagePlan>& stages = simulation.stages();
  while (true) {
    const bool has_ended = run_stage(stages[clock.stage]);
    // The checkpoint is written before the next stage begins. If that stage blows up, the user can
    // correct its settings and resume.
    if (!has_last_checkpoint) recorder.checkpoint(clock);
    if (!has_ended) return false;
    if (clock.stage + 1 == static_cast<int>(stages.size())) return true;
    if (must_stop()) return false;
    clock.enter(clock.stage + 1);
    solver.begin_stage(clock.stage);
  }
}

/// However little time is left, a run takes some steps, so that a job that requeues itself makes
/// progress.
bool TimeLoop::must_stop() const {
  return StopSignals::received() ||
         (clock.step != first_step && signals.time_is_up(recorder.checkpoint_seconds()));
}

bool TimeLoop::run_stage(const StagePlan& plan) {
  recorder.record(clock);
  if (clock.has_ended(plan)) return true;
  ProgressMeter meter(simulation, clock, console, progress_file);
  Stopwatch stopwatch;
  while (!clock.has_ended(plan)) {
    if (clock.stage_steps > 0 && StopSignals::take_kill_warning()) {
      recorder.checkpoint(clock);
      has_last_checkpoint = StopSignals::wait_for_request();
    }
    if (must_stop()) {
      meter.publish(clock);
      return false;
    }
    if (clock.stage_steps > 0 && recorder.checkpoint_is_due(clock)) recorder.checkpoint(clock);
    batcher.advance(solver, plan, clock, shorter(clock.left_of(plan), recorder.until_next(clock)));
    recorder.record(clock);
    history.add_wall_time(clock, stopwatch.lap());
    meter.update(clock);
  }
  meter.finish(clock);
  if (const auto warning = solver.end_warning()) console.warn(*warning);
  return true;
}

}  // namespace roil::driver
