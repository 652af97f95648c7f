#include "roil/driver/time/schedule.hpp"

#include <algorithm>
#include <cmath>

namespace roil::driver {
namespace {

/// The number of steps that replaces an interval of time in a timeless stage.
constexpr std::int64_t timeless_interval = 100;

std::int64_t counted_steps(const Clock& clock, const StagePlan& plan) {
  return plan.is_timeless ? clock.stage_steps : clock.step - clock.timeless_steps;
}

/// The clock as it would be if the run had begun with its stage.
Clock since_stage_start(const Clock& clock, const StagePlan& plan) {
  Clock own{.stage = clock.stage};
  own.tick(plan, {clock.in_stage()});
  return own;
}

}  // namespace

Schedule::Schedule(const deck::Value* every, int per_decade) : per_decade_(per_decade) {
  if (every && every->interval_type == deck::IntervalType::steps) steps_ = every->integer;
  if (every && every->interval_type == deck::IntervalType::time) time_ = every->number;
  constexpr std::string_view start = "output.";
  if (every && every->path.starts_with(start))
    name_ = every->path.substr(start.size(), every->path.rfind('.') - start.size());
}

bool Schedule::is_off_in(const StagePlan& plan) const {
  const deck::Value* keys = plan.output ? plan.output->find(name_) : nullptr;
  const deck::Value* writes = keys ? keys->find("write") : nullptr;
  return writes && !writes->flag;
}

std::optional<Schedule> Schedule::own_of(const StagePlan& plan) const {
  if (is_off_in(plan)) return Schedule(nullptr);
  const deck::Value* keys = plan.output ? plan.output->find(name_) : nullptr;
  const deck::Value* every = keys ? keys->find("every") : nullptr;
  return every ? std::optional(Schedule(every, per_decade_)) : std::nullopt;
}

std::int64_t Schedule::step_interval(const StagePlan& plan) const {
  if (time_ == 0) return steps_;
  if (plan.is_timeless) return timeless_interval;
  return time_ <= plan.timestep ? 1 : 0;
}

std::int64_t Schedule::step_of(double index, const Clock& clock, const StagePlan& plan) const {
  return nearest_steps(index * time_ - clock.stage_start_time, plan.timestep);
}

std::int64_t Schedule::next_logarithmic(std::int64_t after, const StagePlan& plan) const {
  const double first = time_ > 0 ? time_ / plan.timestep : static_cast<double>(steps_);
  for (double index = 0;; ++index) {
    const std::int64_t step = nearest_steps(first * std::pow(10, index / per_decade_), 1);
    if (step > after) return step;
  }
}

bool Schedule::falls_on(const Clock& clock, const StagePlan& plan) const {
  if (const auto own = own_of(plan)) return own->falls_on(since_stage_start(clock, plan), plan);
  if (per_decade_ > 0) {
    const std::int64_t step = clock.stage_steps;
    return step == 0 || step == plan.length.steps || next_logarithmic(step - 1, plan) == step;
  }
  if (const auto steps = step_interval(plan)) return counted_steps(clock, plan) % steps == 0;
  if (time_ == 0) return false;
  const double nearest = std::round(clock.time / time_);
  return plan.timestep > 0 ? step_of(nearest, clock, plan) == clock.stage_steps
                           : same_time(nearest * time_, clock.time);
}

Span Schedule::until_next(const Clock& clock, const StagePlan& plan) const {
  if (const auto own = own_of(plan)) return own->until_next(since_stage_start(clock, plan), plan);
  if (per_decade_ > 0) return {next_logarithmic(clock.stage_steps, plan) - clock.stage_steps};
  if (const auto steps = step_interval(plan)) return {steps - counted_steps(clock, plan) % steps};
  if (time_ == 0) return {};
  double next = std::round(clock.time / time_);
  if (next * time_ < clock.time || falls_on(clock, plan)) ++next;
  if (plan.timestep == 0) return {.time = next * time_ - clock.time};
  return {std::max<std::int64_t>(1, step_of(next, clock, plan) - clock.stage_steps)};
}

double Schedule::count_in(const StagePlan& plan) const {
  if (plan.is_timeless) return 0;
  if (per_decade_ > 0) {
    double instants = 0;
    for (std::int64_t step = 0; step < plan.length.steps; step = next_logarithmic(step, plan)) {
      ++instants;
    }
    return instants;
  }
  const auto steps = static_cast<double>(plan.length.steps);
  if (const auto interval = step_interval(plan))
    return plan.length.steps == Span::endless ? 0 : steps / static_cast<double>(interval);
  const double time = plan.timestep > 0 ? steps * plan.timestep : plan.length.time;
  return time_ > 0 && std::isfinite(time) ? time / time_ : 0;
}

double Schedule::count(const std::vector<StagePlan>& stages) const {
  double instants = 0;
  for (const StagePlan& plan : stages) instants += own_of(plan).value_or(*this).count_in(plan);
  return std::floor(instants + 1e-6);
}

}  // namespace roil::driver
