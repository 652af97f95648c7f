#pragma once

#include <cstdint>

#include "roil/driver/simulation.hpp"
#include "roil/model/archive.hpp"

namespace roil::driver {

/// How far a run has come: its stage, step and simulated time.
struct Clock {
  int stage = 0;
  std::int64_t step = 0;
  double time = 0;
  std::int64_t stage_steps = 0;
  double stage_start_time = 0;
  /// How many of the steps were iterations in which no simulated time passed.
  std::int64_t timeless_steps = 0;
  bool settled = false;

  void enter(int next_stage);
  void tick(const StagePlan& plan, const Solver::Progress& progress);

  Span in_stage() const { return {stage_steps, time - stage_start_time}; }
  Span left_of(const StagePlan& plan) const;
  bool has_ended(const StagePlan& plan) const;

  void save(Archive& archive) const;
  static Clock restore(const Archive& archive);
};

/// Rounds away floating-point noise, so that 350 steps of 0.002 are logged as 0.7 and not as
/// 0.7000000000000001.
double round_for_output(double value);

Span shorter(Span a, Span b);

/// Whether two times differ by no more than the rounding of a long sum of adaptive steps.
bool same_time(double a, double b);

/// The whole number of steps that is nearest to `time`, or `Span::endless` if none can hold it.
std::int64_t nearest_steps(double time, double timestep);

}  // namespace roil::driver
