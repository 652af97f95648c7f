#include "roil/driver/time/clock.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include <fmt/core.h>

#include "roil/driver/archive_scalars.hpp"

namespace roil::driver {

void Clock::enter(int next_stage) {
  stage = next_stage;
  stage_steps = 0;
  stage_start_time = time;
  settled = false;
}

void Clock::tick(const StagePlan& plan, const Solver::Progress& progress) {
  step += progress.taken.steps;
  stage_steps += progress.taken.steps;
  settled = progress.settled;
  if (plan.is_timeless) {
    timeless_steps += progress.taken.steps;
  } else if (plan.timestep > 0) {
    time = round_for_output(stage_start_time + static_cast<double>(stage_steps) * plan.timestep);
  } else {
    time = round_for_output(time + progress.taken.time);
  }
}

Span Clock::left_of(const StagePlan& plan) const {
  return {plan.length.steps - stage_steps, plan.length.time - in_stage().time};
}

bool Clock::has_ended(const StagePlan& plan) const {
  const double end = stage_start_time + plan.length.time;
  return settled || stage_steps >= plan.length.steps || time > end || same_time(time, end);
}

void Clock::save(Archive& archive) const {
  archive.put("clock/stage", Archive::Integers{stage});
  archive.put("clock/step", Archive::Integers{step});
  archive.put("clock/time", Archive::Reals{time});
  archive.put("clock/stage_steps", Archive::Integers{stage_steps});
  archive.put("clock/stage_start_time", Archive::Reals{stage_start_time});
  archive.put("clock/timeless_steps", Archive::Integers{timeless_steps});
  archive.put("clock/settled", Archive::Integers{settled});
}

Clock Clock::restore(const Archive& archive) {
  return {.stage = static_cast<int>(read_integer(archive, "clock/stage")),
          .step = read_integer(archive, "clock/step"),
          .time = read_real(archive, "clock/time"),
          .stage_steps = read_integer(archive, "clock/stage_steps"),
          .stage_start_time = read_real(archive, "clock/stage_start_time"),
          .timeless_steps = read_integer(archive, "clock/timeless_steps"),
          .settled = read_integer(archive, "clock/settled") != 0};
}

double round_for_output(double value) { return std::stod(fmt::format("{:.15g}", value)); }

Span shorter(Span a, Span b) { return {std::min(a.steps, b.steps), std::min(a.time, b.time)}; }

bool same_time(double a, double b) { return std::abs(a - b) <= 1e-12 * std::min(a, b); }

std::int64_t nearest_steps(double time, double timestep) {
  const double steps = std::round(time / timestep);
  return steps < 0x1p62 ? static_cast<std::int64_t>(steps) : Span::endless;
}

}  // namespace roil::driver
