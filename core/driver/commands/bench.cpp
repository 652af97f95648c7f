#include <algorithm>

#include <fmt/core.h>

#include "roil/driver/cluster/device_choice.hpp"
#include "roil/driver/commands/commands.hpp"
#include "roil/driver/deck/loading.hpp"
#include "roil/driver/loop/history.hpp"
#include "roil/driver/loop/rank_proxy.hpp"
#include "roil/driver/loop/step_batcher.hpp"

namespace roil::driver {
namespace {

constexpr std::int64_t profiled_steps = 200;

/// Steps one stage of a solver with no regard to its length, and writes nothing.
class Bench {
 public:
  /// Goes to the start of stage `timed`. Timeless stages on the way run in full, since the state
  /// may be unusable without them. The others only begin, which may set the state in motion.
  Bench(const Simulation& simulation, const deck::Deck& deck, Device& device, int timed)
      : stages_(simulation.stages()),
        solver_(make_root_solver(simulation, deck, device)),
        batcher_(device, deck) {
    for (int stage = 0; stage <= timed; ++stage) {
      clock_.enter(stage);
      solver_->begin_stage(stage);
      const StagePlan& plan = stages_[stage];
      while (plan.is_timeless && !clock_.has_ended(plan)) advance(clock_.left_of(plan));
    }
  }

  void take(std::int64_t steps) {
    const std::int64_t goal = clock_.step + steps;
    while (clock_.step < goal && !clock_.settled) advance({goal - clock_.step});
  }

  Span run_for(double seconds) {
    const Clock start = clock_;
    const Stopwatch stopwatch;
    do {
      advance({});
    } while (stopwatch.seconds() < seconds && !clock_.settled);
    return {clock_.step - start.step, clock_.time - start.time};
  }

  const Solver& solver() const { return *solver_; }

 private:
  void advance(Span limit) { batcher_.advance(*solver_, stages_[clock_.stage], clock_, limit); }

  const std::vector<StagePlan>& stages_;
  std::unique_ptr<Solver> solver_;
  StepBatcher batcher_;
  Clock clock_;
};

std::size_t count_allocations(const Device& device) {
  return device.memory().allocations + device.pinned_memory().allocations;
}

Report profile(Bench& bench, Device& device) {
  device.start_profile();
  bench.take(profiled_steps);
  std::vector<KernelTime> kernels = device.stop_profile();
  std::sort(kernels.begin(), kernels.end(),
            [](const KernelTime& a, const KernelTime& b) { return a.seconds > b.seconds; });
  Report report = Report::object();
  for (const KernelTime& kernel : kernels) {
    const double per_step = 1e6 * kernel.seconds / profiled_steps;
    const double per_call = 1e6 * kernel.seconds / static_cast<double>(kernel.calls);
    Report& entry = report[kernel.name];
    entry["us_per_step"] = per_step;
    entry["us_per_call"] = per_call;
    entry.show_as(fmt::format("{:10.2f} us a step {:10.2f} us a call", per_step, per_call));
  }
  return report;
}

}  // namespace

Report bench(const Program& program, const Options& options, Console& console) {
  deck::Deck deck = read_deck(program, options);
  const std::unique_ptr<Simulation> simulation = load(program, deck, options, console);
  const std::vector<StagePlan>& stages = simulation->stages();
  int timed = static_cast<int>(stages.size()) - 1;
  while (timed >= 0 && stages[timed].is_timeless) --timed;
  if (timed < 0) deck["stages"].fail("bench needs a stage with a duration or steps");

  Device device = open_device(options, console);
  Bench bench(*simulation, deck, device, timed);
  bench.take(simulation->warm_up_steps());
  bench.run_for(options.seconds / 4);

  const std::size_t allocations = count_allocations(device);
  const Stopwatch stopwatch;
  const Span done = bench.run_for(options.seconds);
  const double seconds = stopwatch.seconds();

  Report report;
  report["device"] = device.name();
  if (options.ranks.size() > 1) report["ranks"] = options.ranks.size();
  report["precision"] = options.precision;
  report["stage"] = stages[timed].name;
  report["steps"] = done.steps;
  report["seconds"] = seconds;
  add_speed(report, *simulation, done, seconds);
  simulation->describe_step(report);
  const auto bytes = static_cast<double>(device.memory().peak_bytes);
  report["device_bytes"] = Report::bytes(bytes);
  if (const auto size = simulation->size()) {
    report[size->item + "s"] = size->count;
    report["bytes_per_" + size->item] =
        bytes * options.ranks.size() / static_cast<double>(size->count);
  }
  report["allocations"] = count_allocations(device) - allocations;
  report["derived"] = describe_solver(bench.solver());
  if (options.profile) report["kernels"] = profile(bench, device);
  stop_workers(options.ranks);
  return report;
}

}  // namespace roil::driver
