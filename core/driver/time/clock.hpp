#pragma once

#include <cstdint>

#include "roil/driver/simulation.hpp"
#include "roil/model/archive.hpp"

namespace roil::driver {

/// Where a run stands.
struct Clock {
  int stage = 0;
  std::int64_t step = 0;
  double time = 0;
  std::int64_t stage_steps = 0;
  double stage_start_time = 0;
  /// The share of `step` in which no time passed.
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

/// Makes 350 steps of 0.002 give 0.7, and not 0.7000000000000001, which no search of a log finds.
double tidied(double value);

Span shorter(Span a, Span b);

/// Whether two times differ by no more than the rounding of a long sum of adaptive steps.
bool same_time(double a, double b);

/// The whole number of steps that is nearest to `time`, or `Span::endless` if none can hold it.
std::int64_t nearest_steps(double time, double timestep);

}  // namespace roil::driver
