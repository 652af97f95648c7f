#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "roil/driver/time/clock.hpp"
#include "roil/io/deck_value.hpp"

namespace roil::driver {

/// The instants of a periodic event, such as a log row. They are multiples of an interval from the
/// start of the run, and depend on the clock alone, so a stop and a resume never shift them.
/// Timeless stages don't count, which keeps frames evenly spaced in time.
///
/// For `output.NAME.every`, a stage may have an `output.NAME` of its own. Its `every` counts from
/// the stage's start, and with `write: false` the stage has no instants.
class Schedule {
 public:
  /// `every` is an interval in the deck. With none, or one of wall time, there are no instants.
  /// With `per_decade`, they are at `every` times powers of ten from the start of each stage,
  /// which must have a fixed time step.
  explicit Schedule(const deck::Value* every, int per_decade = 0);

  bool falls_on(const Clock& clock, const StagePlan& plan) const;
  Span until_next(const Clock& clock, const StagePlan& plan) const;
  bool is_off_in(const StagePlan& plan) const;

  /// About how many instants a run has after its start.
  double count(const std::vector<StagePlan>& stages) const;

 private:
  /// The schedule that replaces this one in a stage, if the stage has one.
  std::optional<Schedule> own_of(const StagePlan& plan) const;
  double count_in(const StagePlan& plan) const;
  /// The interval in steps, or zero where it goes by time.
  std::int64_t step_interval(const StagePlan& plan) const;
  /// The step of the stage that is nearest to instant number `index`.
  std::int64_t step_of(double index, const Clock& clock, const StagePlan& plan) const;
  /// The first logarithmic instant of a stage that lies after step `after`.
  std::int64_t next_logarithmic(std::int64_t after, const StagePlan& plan) const;

  /// The NAME of `output.NAME.every`. It is empty in a stage's own schedule.
  std::string name_;
  int per_decade_;
  std::int64_t steps_ = 0;
  double time_ = 0;
};

}  // namespace roil::driver
