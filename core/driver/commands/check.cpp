#include "roil/driver/commands/commands.hpp"
#include "roil/driver/deck/loading.hpp"
#include "roil/driver/time/schedule.hpp"

namespace roil::driver {
namespace {

Report describe_stages(const Simulation& simulation, const UnitSystem& units) {
  const auto time = [&](double value) {
    return Report::measure(round_for_output(value * units.scale(Quantity::time)),
                           units.unit(Quantity::time), 12);
  };
  Report stages = Report::object();
  for (const StagePlan& plan : simulation.stages()) {
    Report& stage = stages[plan.name];
    if (plan.length.steps == Span::endless) {
      stage["duration"] = time(plan.length.time);
    } else {
      stage[plan.is_timeless ? "max_steps" : "steps"] = plan.length.steps;
    }
    if (plan.timestep > 0) {
      stage["timestep"] = time(plan.timestep);
      stage["duration"] = time(plan.timestep * static_cast<double>(plan.length.steps));
    }
  }
  return stages;
}

Report estimate_disk(const Simulation& simulation, const deck::Deck& deck) {
  constexpr double bytes_per_cell = 19;
  const std::vector<StagePlan>& stages = simulation.stages();
  Report disk;
  double total = 0;
  const auto add = [&](const std::string& name, double bytes) {
    disk[name] = Report::bytes(bytes);
    total += bytes;
  };
  const auto records = [&](const deck::Value* every, int per_decade = 0) {
    return every ? Schedule(every, per_decade).count(stages) + 1
                 : static_cast<double>(stages.size());
  };
  const auto cells = static_cast<double>(simulation.columns().size() + 1);
  add("log", records(&deck["output"]["log"]["every"]) * cells * bytes_per_cell);
  for (const OutputPlan& output : simulation.outputs()) {
    const double count = output.is_replaced ? 1 : records(output.every, output.per_decade);
    add(output.name, count * static_cast<double>(output.record_bytes));
  }
  add("checkpoint", 2 * static_cast<double>(simulation.state_bytes()));
  disk["total"] = Report::bytes(total);
  return disk;
}

}  // namespace

Report check(const Program& program, const Options& options, Console& console) {
  deck::Deck deck = read_deck(program, options);
  const std::unique_ptr<Simulation> simulation = load(program, deck, options, console);
  Report report = simulation->describe();
  report["stages"] = describe_stages(*simulation, deck.units);
  if (!simulation->stages().empty()) report["disk_bytes"] = estimate_disk(*simulation, deck);
  report["warnings"] =
      options.json ? Report::list(console.warnings()) : Report(console.warnings().size());
  return report;
}

}  // namespace roil::driver
