#pragma once

#include <limits>

#include "roil/fluidsim/solvers/spectral_solver.hpp"

namespace roil::fluidsim {

/// Chooses the spectral solver's steps. An adaptive step keeps to the stage's CFL number and to an
/// estimate of its own error, and is tried again, shorter, if it fails either.
class StepControl {
 public:
  /// The error of one step over the size of the field, at the default CFL number. That of a
  /// thousand steps is then below 1e-4.
  static constexpr double tolerance = 5e-8;

  explicit StepControl(const Setup& setup) : setup_(setup) {}

  void begin(int stage);
  /// Takes one step of at most `longest`, among equal ones that end after `left`, and returns its
  /// length. Throws InstabilityError.
  double step(spectral::Engine& engine, double left, double longest);

  /// Since the start of the run, and of the stage.
  double time() const { return time_; }
  std::int64_t stage_steps() const { return stage_steps_; }
  double last_step() const { return last_step_; }
  /// False in a run whose checkpoint has steps that only the CFL number limits.
  bool controls_error() const { return controls_error_; }

  [[noreturn]] void blow_up() const;

  /// The solver keeps the next step and the unstable rate, in one array with its own values.
  void save(Archive& archive) const;
  void restore(const Archive& archive, int stage, double next_step, double unstable_rate);
  double next_step() const { return next_step_; }
  double unstable_rate() const { return unstable_rate_; }

 private:
  const deck::Value& keys() const { return setup_.deck["stages"].children[stage_]; }
  double cfl() const;
  double choose(double rate, double left, double longest);
  bool accepts(const spectral::TrialStep& trial);

  const Setup& setup_;
  int stage_ = 0;
  std::int64_t stage_steps_ = 0;
  bool controls_error_ = true;
  double time_ = 0, last_step_ = 0, last_rate_ = 0;
  /// The longest that the error allows.
  double next_step_ = std::numeric_limits<double>::infinity();
  /// No trial is refused at this length, since no step is exact across a jump of the force.
  double shortest_ = 0;
  /// Those in a row that had that length.
  int shortest_steps_ = 0;
  /// The rate of crossing cells at which a fixed step first went beyond its limit, or zero.
  double unstable_rate_ = 0;
};

}  // namespace roil::fluidsim
