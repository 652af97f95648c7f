#include "roil/driver/time/even_spacing.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "roil/driver/archive_scalars.hpp"
#include "roil/driver/program.hpp"
#include "roil/driver/time/schedule.hpp"

namespace roil::driver {
namespace {

/// Follows an output's records through the stages. The first is at time zero.
class SpacingCheck {
 public:
  SpacingCheck(const OutputPlan& output, const UnitSystem& units, const Archive* checkpoint)
      : every_(*output.every), schedule_(output.every), units_(units) {
    if (!checkpoint) return;
    clock_ = Clock::restore(*checkpoint);
    const std::string group = "output/" + output.name;
    intervals_ = std::max<std::int64_t>(0, read_integer(*checkpoint, group + "/records") - 1);
    last_time_ = std::max(0.0, read_real(*checkpoint, group + "/last_time"));
  }

  void follow(const std::vector<StagePlan>& stages) {
    for (; clock_.stage < std::ssize(stages); clock_.enter(clock_.stage + 1)) {
      const StagePlan& plan = stages[clock_.stage];
      if (clock_.time > last_time_ && (plan.is_timeless || schedule_.falls_on(clock_, plan))) {
        add_record(plan);
      }
      if (!plan.is_timeless) follow(plan);
    }
  }

 private:
  /// With a fixed step, a stage's first two records show the spacing of all the others.
  void follow(const StagePlan& plan) {
    for (int count = 1; !clock_.has_ended(plan); ++count) {
      const std::int64_t steps = schedule_.until_next(clock_, plan).steps,
                         left = clock_.left_of(plan).steps;
      clock_.tick(plan, {{std::min(steps, left)}});
      if (steps > left) return;
      add_record(plan);
      if (count != 2) continue;
      if (every_.number > plan.timestep &&
          !is_near(every_.number, static_cast<double>(steps) * plan.timestep)) {
        refuse(fmt::format("{} is no whole number of the steps of stage '{}'", every_.text,
                           plan.name));
      }
      const std::int64_t others = (left - steps) / steps;
      clock_.tick(plan, {{others * steps}});
      intervals_ += others;
      last_time_ = clock_.time;
    }
  }

  void add_record(const StagePlan& plan) {
    const double gap = clock_.time - last_time_;
    const double spacing = intervals_ > 0 ? last_time_ / static_cast<double>(intervals_) : gap;
    if (!is_near(last_time_ + spacing, clock_.time)) {
      refuse(fmt::format(
          "in stage '{}' a frame would follow after {}, and the earlier ones after {}", plan.name,
          units_.show(gap, Quantity::time), units_.show(spacing, Quantity::time)));
    }
    ++intervals_;
    last_time_ = clock_.time;
  }

  static bool is_near(double a, double b) { return std::abs(a - b) <= 1e-12 * b; }

  [[noreturn]] void refuse(const std::string& cause) const {
    every_.fail(fmt::format(
        "a DCD file has one spacing for all frames, but {}; give one time that is a whole number "
        "of every stage's steps, or take the format 'xtc', which stores each frame's time",
        cause));
  }

  const deck::Value& every_;
  Schedule schedule_;
  const UnitSystem& units_;
  Clock clock_;
  std::int64_t intervals_ = 0;
  double last_time_ = 0;
};

}  // namespace

void require_even_spacing(const Simulation& simulation, const UnitSystem& units,
                          const Archive* checkpoint) {
  // A run that release 0.1 began may have uneven frames already, and can't change its format.
  if (checkpoint && began_in_first_release(*checkpoint)) return;
  for (const OutputPlan& output : simulation.outputs()) {
    if (!output.needs_even_spacing) continue;
    SpacingCheck(output, units, checkpoint).follow(simulation.stages());
  }
}

}  // namespace roil::driver
