#pragma once

// The choice of the spectral solver's time steps.

#include <cstdint>
#include <limits>

#include "roil/fluidsim/setup/setup.hpp"

namespace roil::fluidsim {

/// An adaptive step keeps to the stage's CFL number and to an estimate of its own error. If it
/// fails either, it is rejected and tried again, shorter. A fixed step is only watched for
/// instability.
class StepSizeController {
 public:
  explicit StepSizeController(const Setup& setup) : setup_(setup) {}

  void begin_stage(int stage);
  /// Takes one step of at most `max_step`, and returns its length. That length divides `time_left`
  /// evenly, so that steps land on the next output. Throws InstabilityError.
  double step(spectral::Engine& engine, double time_left, double max_step);

  /// The time since the start of the run.
  double time() const { return time_; }
  std::int64_t stage_steps() const { return stage_steps_; }
  double last_step() const { return last_step_; }
  /// False in a run that resumes a checkpoint whose steps were limited by the CFL number alone.
  bool controls_error() const { return controls_error_; }

  [[noreturn]] void throw_unstable() const;

  /// The solver stores `next_step` and `unstable_rate`, in one array with values of its own.
  void save(Archive& archive) const;
  void restore(const Archive& archive, int stage, double next_step, double unstable_rate);
  double next_step() const { return next_step_; }
  double unstable_rate() const { return unstable_rate_; }

 private:
  const Stage& stage() const { return setup_.stages[stage_]; }
  /// `rate` is the largest number of cells that the flow crosses in a unit of time.
  double propose(double rate, double time_left, double max_step);
  bool accepts(const spectral::TrialStep& trial);

  const Setup& setup_;
  int stage_ = 0;
  std::int64_t stage_steps_ = 0;
  bool controls_error_ = true;
  double time_ = 0, last_step_ = 0, last_rate_ = 0;
  /// The longest step that the error estimate allows.
  double next_step_ = std::numeric_limits<double>::infinity();
  /// A step this short is always accepted, since no step is exact across a jump of the force.
  double min_step_ = 0;
  /// The number of steps in a row that were accepted only for being that short.
  int forced_steps_ = 0;
  /// The rate of crossing cells at which a fixed step first exceeded its stability limit, or zero.
  double unstable_rate_ = 0;
};

}  // namespace roil::fluidsim
