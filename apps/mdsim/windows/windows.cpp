// Hamiltonian replica exchange between the windows, and the writing of their samples.
//
// The replicas x and y in the neighbouring windows a and b trade places with the probability
//   min(1, exp(u_a(x) + u_b(y) - u_b(x) - u_a(y))).
// Each keeps its box and its velocities. All windows have the same temperature, pressure, masses
// and constraints, so pV and the kinetic energy drop out, here and in the estimators. Since each
// replica's energy is known in all windows, a round can afford many sweeps, in which a replica may
// go far: Chodera and Shirts, J. Chem. Phys. 135, 194110 (2011).

#include "roil/mdsim/windows/windows.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "roil/driver/archive_scalars.hpp"
#include "roil/driver/time/clock.hpp"
#include "roil/io/output/files/written_files.hpp"
#include "roil/mdsim/features/outputs/sampling.hpp"
#include "roil/mdsim/replicas/replica_simulation.hpp"
#include "roil/mdsim/replicas/replica_solver.hpp"
#include "roil/mdsim/windows/conclusion.hpp"
#include "roil/mdsim/windows/sampled_stages.hpp"

namespace roil::mdsim {
namespace {

/// Stands for any larger reduced energy, and for one that is not a number.
constexpr double huge_reduced_energy = 1e12;

void refuse_what_windows_spoil(const Setup& setup, const Windows& windows) {
  if (const deck::Value* exchange = setup.deck.root.find("exchange"))
    exchange->fail("does not go with windows, which all have one temperature");
  if (windows.only) return;
  for (const char* name : {"profiles", "green_kubo", "msd"}) {
    if (const deck::Value* keys = setup.deck["output"].find(name))
      keys->fail("follows one trajectory, so it does not go with several windows");
  }
}

/// A measurement is the reduced energy in each window, and then the values in their columns' units.
Ladder make_window_ladder(const Setup& setup, const Windows& windows,
                          const SampledStages& sampled) {
  const int first = windows.only.value_or(0), count = windows.only ? 1 : windows.size();
  Ladder ladder{.letter = "W",
                .sweeps = windows.exchanges && count > 1 ? 4 * count + 1 : 0,
                .seed = setup.seed};
  for (std::size_t stage = 0; stage < setup.stages.size(); ++stage) {
    ladder.steps_between_rounds.push_back(
        sampled.kt[stage] > 0 ? steps_in(*windows.every, setup.stages[stage]) : 0);
  }
  for (int window = first; window < first + count; ++window) {
    Setup special = setup;
    windows.specialize(special, window);
    ladder.add_rung(std::move(special), window);
  }

  ladder.measure = [windows, first, kt = sampled.kt](md::Context& context, int rung, int stage) {
    const WindowSample sample = windows.sample(context, first + rung);
    Ladder::Measurement row;
    for (const double energy : sample.energies)
      row.push_back(std::min(huge_reduced_energy, energy / kt[stage]));
    for (std::size_t k = 0; k < sample.values.size(); ++k)
      row.push_back(sample.values[k] * windows.values[k].scale);
    return row;
  };
  ladder.log_acceptance = [](int a, const Ladder::Measurement& x, const Ladder::Measurement& y) {
    return (x[a] - x[a + 1]) + (y[a + 1] - y[a]);
  };
  ladder.move = [windows](md::Context& context, int /*from*/, int to, int stage) {
    if (windows.acts_in && !windows.acts_in(stage)) return;
    if (windows.enter) return windows.enter(context, to);
    for (const auto& [name, value] : windows.parameters[to]) context.set_parameter(name, value);
  };
  return ladder;
}

/// samples.csv. Rows wait in memory until the next record or checkpoint.
class WindowSamplesOutput final : public driver::Output {
 public:
  struct Row {
    std::int64_t step;
    double time;
    std::string stage;
    std::vector<double> values;
  };

  WindowSamplesOutput(std::vector<Column> columns, std::string_view time_unit,
                      std::vector<Row>& waiting)
      : columns_(std::move(columns)), time_unit_(time_unit), waiting_(waiting) {}

  void open(const std::filesystem::path& folder, std::int64_t /*kept*/) override {
    file_.emplace(folder / samples_file, time_unit_, columns_, kept_bytes_);
  }
  std::function<void()> capture(std::int64_t /*step*/, double /*time*/) override {
    return [this, rows = std::exchange(waiting_, {})] {
      for (const Row& row : rows) file_->append(row.step, row.time, row.stage, row.values);
    };
  }
  void sync() override { file_->sync(); }
  void finish() override { sync(); }
  void save(Archive& archive) override {
    capture(0, 0)();
    archive.put(bytes_entry, Archive::Integers{file_->sync()});
  }
  void restore(const Archive& archive) override {
    kept_bytes_ = driver::read_integer(archive, bytes_entry);
  }

 private:
  static constexpr const char* bytes_entry = "output/samples/bytes";

  std::vector<Column> columns_;
  std::string time_unit_;
  std::vector<Row>& waiting_;
  std::int64_t kept_bytes_ = 0;
  std::optional<CsvLog> file_;
};

class WindowSolver final : public ReplicaSolver {
 public:
  WindowSolver(const Ladder& ladder, const Windows& windows, const UnitSystem& units,
               Device& device)
      : ReplicaSolver(ladder, device),
        plans_(ladder.simulations.front()->stages()),
        windows_(windows),
        units_(units) {}

  void begin_stage(int index) override {
    if (index > 0) {
      start_.step += stage_steps();
      start_.time += static_cast<double>(stage_steps()) * plans_[stage()].timestep;
    }
    ReplicaSolver::begin_stage(index);
  }

  std::unique_ptr<driver::Output> make_output(std::size_t index) override {
    if (index < output_count()) return ReplicaSolver::make_output(index);
    return std::make_unique<WindowSamplesOutput>(sample_columns(windows_),
                                                 units_.unit(Quantity::time), waiting_.emplace());
  }

  void checkpoint(app::State& state) override {
    ReplicaSolver::checkpoint(state);
    state.keep("stage_start", start_);
  }

 private:
  void note_round(const std::vector<Ladder::Measurement>& measurements) override {
    if (!waiting_) return;
    const driver::StagePlan& plan = plans_[stage()];
    const double time = start_.time + static_cast<double>(stage_steps()) * plan.timestep;
    const int first = windows_.only.value_or(0);
    for (int rung = 0; rung < std::ssize(measurements); ++rung) {
      std::vector<double> values = {static_cast<double>(first + rung),
                                    static_cast<double>(first + replica_on(rung))};
      values.insert(values.end(), measurements[rung].begin(), measurements[rung].end());
      waiting_->push_back({start_.step + stage_steps(),
                           driver::round_for_output(time * units_.scale(Quantity::time)), plan.name,
                           std::move(values)});
    }
  }

  const std::vector<driver::StagePlan>& plans_;
  const Windows& windows_;
  UnitSystem units_;
  /// The run's step and time when this stage began.
  struct {
    std::int64_t step = 0;
    double time = 0;
  } start_;
  /// The rows that are not yet written. None are kept unless there is an output to take them.
  std::optional<std::vector<WindowSamplesOutput::Row>> waiting_;
};

class WindowSimulation final : public ReplicaSimulation {
 public:
  WindowSimulation(const Setup& setup, Windows windows, SampledStages sampled)
      : ReplicaSimulation(make_window_ladder(setup, windows, sampled), setup),
        windows_(std::move(windows)),
        sampled_(std::move(sampled)),
        units_(setup.deck.units) {}

  std::vector<driver::OutputPlan> outputs() const override {
    std::vector<driver::OutputPlan> plans = ReplicaSimulation::outputs();
    if (sampled_.last < 0) return plans;
    constexpr std::int64_t bytes_per_cell = 19;
    std::vector<std::string> files = derived_files();
    files.emplace_back(samples_file);
    plans.push_back(
        {.name = "samples",
         .every = windows_.every,
         .record_bytes = bytes_per_cell * std::ssize(sample_columns(windows_)) * ladder().size(),
         .checks_itself = true,
         .files = std::move(files)});
    return plans;
  }

  Report describe() const override {
    Report report = ReplicaSimulation::describe();
    report["windows"] = ladder().size();
    if (windows_.describe) windows_.describe(report);
    return report;
  }

  std::vector<std::string> warnings() const override {
    std::vector<std::string> all = ReplicaSimulation::warnings();
    if (sampled_.last < 0 && !windows_.only && !stages().empty()) {
      all.push_back(windows_.keys->located(
          "no stage is in equilibrium under a thermostat, so there will be no free energy"));
    }
    return all;
  }

  int windows() const override { return ladder().size(); }

  std::string conclude(const std::filesystem::path& folder, Report& summary,
                       driver::Console& console) const override {
    if (sampled_.last < 0) return {};
    // A run that was made longer may not be able to renew them all.
    for (const std::string& file : derived_files()) remove_written(folder / file);
    StageSamples samples(windows_.size());
    samples.read(folder, windows_, stages()[sampled_.last].name);
    const double kt = sampled_.kt[sampled_.last];
    for (int rung = 0; rung < ladder().size() && windows_.exported.text; ++rung) {
      const int window = windows_.only.value_or(rung);
      replace_text(folder / exported_file(rung),
                   windows_.exported.text(window, samples.series[window], samples.times[window],
                                          kt * units_.scale(Quantity::energy)));
    }
    if (windows_.only) return {};
    return conclude_windows(windows_, samples, kt, units_, folder, summary, console);
  }

  std::unique_ptr<app::Solver> make_solver(Device& device) const override {
    return std::make_unique<WindowSolver>(ladder(), windows_, units_, device);
  }

 private:
  std::string exported_file(int rung) const {
    return ladder().prefix(rung, '/') + windows_.exported.name;
  }

  /// Those that are made from samples.csv at the end.
  std::vector<std::string> derived_files() const {
    std::vector<std::string> files;
    if (!windows_.only) {
      files = windows_.files;
      files.insert(files.end(),
                   {window_tables::windows, window_tables::overlap, window_tables::convergence});
    }
    for (int rung = 0; rung < ladder().size() && windows_.exported.text; ++rung)
      files.push_back(exported_file(rung));
    return files;
  }

  Windows windows_;
  SampledStages sampled_;
  UnitSystem units_;
};

}  // namespace

std::unique_ptr<driver::Simulation> make_window_simulation(const Setup& setup, Windows windows) {
  if (windows.size() == 1) windows.only = 0;
  refuse_what_windows_spoil(setup, windows);
  SampledStages sampled(setup, windows);
  return std::make_unique<WindowSimulation>(setup, std::move(windows), std::move(sampled));
}

}  // namespace roil::mdsim
