#include "roil/driver/deck/common_keys.hpp"

#include <cmath>
#include <set>

#include <fmt/core.h>

#include "roil/driver/time/clock.hpp"
#include "roil/driver/time/schedule.hpp"

namespace roil::driver {
namespace {

using namespace deck;

std::vector<Key> joined(std::vector<Key> first, const std::vector<Key>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Key stages_key(const ProgramKeys& own) {
  const auto length = [&](const Key& key) {
    const Key refined = key.positive().adjustable();
    return own.timeless_key.empty() ? refined : refined.not_with(own.timeless_key);
  };
  const std::vector<Key> common = {
      text("name", "the stage's name in the log, the summary and --set"),
      length(quantity("duration", Quantity::time, "the time to simulate")).or_else("steps"),
      length(integer("steps", "the number of steps to take")).optional()};
  // A resume compares the stages one by one.
  return list_of(record("stages", "what to run, in order", joined(common, own.stage)))
      .about(
          "Each starts from the state that the one before it left, and takes over none of its "
          "settings.")
      .by_default("[]")
      .adjustable();
}

Key output_key(const ProgramKeys& own) {
  const std::vector<Key> common = {
      record("log", "log.csv",
             {interval("every", "the time between rows").by_default("1000 steps")})
          .by_default("{}")
          .adjustable(),
      record("checkpoint", "checkpoint.h5",
             {interval("every", "the time between checkpoints")
                  .about("`min` and `h` are wall time, and so is `s` except under `units: si`.")
                  .or_wall_time()
                  .by_default("15 min")})
          .by_default("{}")
          .adjustable()};
  return record("output", "what to write", joined(common, own.output)).by_default("{}");
}

bool is_whole_steps(double time, double timestep) {
  return std::abs(std::remainder(time, timestep)) <= 1e-9 * time;
}

}  // namespace

Key deck_schema(const ProgramKeys& own) {
  const std::vector<Key> head = {
      choice("units", own.unit_systems, "the units of results").by_default(own.unit_systems[0]),
      integer("seed", "the seed of all random numbers")
          .about("Without it one is drawn, which the output folder's `deck.yaml` keeps.")
          .at_least(0)
          .optional()};
  return record("", "a deck", joined(joined(head, own.top), {stages_key(own), output_key(own)}));
}

Key every_key() {
  return interval("every", "the time between records")
      .about("Without it, there is one at the end of each stage.")
      .optional()
      .adjustable();
}

const std::vector<Value>& stages_of(const Deck& deck) {
  std::set<std::string> names;
  for (const Value& stage : deck["stages"].children) {
    const Value& name = stage["name"];
    if (!names.insert(name.text).second) {
      name.fail(fmt::format("an earlier stage is called '{}' too", name.text));
    }
  }
  return deck["stages"].children;
}

StagePlan timed_plan(const Value& stage, double timestep) {
  StagePlan plan{.name = stage["name"].text, .timestep = timestep, .output = stage.find("output")};
  const Value* duration = stage.find("duration");
  if (!duration) {
    plan.length.steps = stage["steps"].integer;
  } else if (timestep == 0) {
    plan.length.time = duration->number;
  } else {
    plan.length.steps = nearest_steps(duration->number, timestep);
    if (plan.length.steps == 0) duration->fail("is shorter than one time step");
    if (plan.length.steps == Span::endless) duration->fail("has more steps than can be counted");
  }
  return plan;
}

std::vector<std::string> timing_warnings(const Deck& deck, const Simulation& simulation) {
  std::vector<std::string> warnings;
  const std::vector<StagePlan>& plans = simulation.stages();
  bool has_fixed_steps = false;
  for (std::size_t i = 0; i < plans.size(); ++i) {
    if (plans[i].timestep == 0) continue;
    has_fixed_steps = true;
    const Value* duration = deck["stages"].children[i].find("duration");
    if (duration && !plans[i].derives_timestep &&
        !is_whole_steps(duration->number, plans[i].timestep)) {
      warnings.push_back(duration->located(
          fmt::format("is no whole number of steps; {} will be taken", plans[i].length.steps)));
    }
  }
  for (const OutputPlan& output : simulation.outputs()) {
    if (output.every && has_fixed_steps &&
        Schedule(output.every, output.per_decade).count(plans) == 0) {
      warnings.push_back(
          output.every->located("is longer than the run, so only its start will be written"));
    }
  }
  return warnings;
}

}  // namespace roil::driver
