#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "roil/device/device.hpp"
#include "roil/driver/application.hpp"
#include "roil/io/deck_value.hpp"
#include "roil/io/output/csv_log.hpp"
#include "roil/io/output/report.hpp"
#include "roil/model/archive.hpp"

namespace roil::driver {

class Console;

using app::Solver;
using app::Span;

struct StagePlan {
  std::string name;
  Span length;
  /// Zero for adaptive steps. With a fixed step, `length` is in steps.
  double timestep = 0;
  /// The stage's steps are iterations, such as a minimiser's, in which no simulated time passes.
  bool is_timeless = false;
  /// The solver chose the time step, so the deck's durations need not be multiples of it.
  bool derives_timestep = false;
};

/// A figure that sums up a stage, such as a viscosity. The summary has it under the stage's name.
struct StageResult {
  int stage;
  std::string name;
  Report value;
};

/// One of a solver's own outputs, such as a trajectory, fields or samples.
class Output {
 public:
  virtual ~Output() = default;

  /// Opens the files in `folder`, to continue after their first `kept` records, or throws
  /// InputError. If `kept` isn't zero, nothing on the disk changes until `sync`, which drops the
  /// later records.
  virtual void open(const std::filesystem::path& folder, std::int64_t kept) = 0;

  /// Starts a snapshot, and returns the job that writes it on the I/O thread while stepping goes
  /// on.
  virtual std::function<void()> capture(std::int64_t step, double time) = 0;
  /// While this is true, `capture` is called again for the next piece of the same record. A record
  /// of any size thus passes through bounded memory.
  virtual bool has_more() const { return false; }

  /// Both run on the I/O thread, and flush every record so far to the disk. `finish` is the last
  /// call.
  virtual void sync() = 0;
  virtual void finish() = 0;

  /// For an output that accumulates, such as an RDF. No record is being written during these calls,
  /// and `restore` is called before `open`. `save` is called at the end of each stage too.
  virtual void save(Archive& /*archive*/) {}
  virtual void restore(const Archive& /*archive*/) {}
  /// What it has found as of the last `save` or `restore`.
  virtual std::vector<StageResult> results() const { return {}; }
};

struct OutputPlan {
  std::string name;
  /// The deck's interval between records, or null for one at the end of each stage. A stage that
  /// ends early always ends with a record.
  const deck::Value* every;
  std::int64_t record_bytes;
  /// If not zero, records are spaced logarithmically in each stage: the first after `every`, and
  /// then so many in each decade of time.
  int per_decade = 0;
  /// Each record replaces the one before it. There is one at the end of each stage.
  bool is_replaced = false;
  /// The output's `capture` refuses values that are not finite, so the driver need not call
  /// `Solver::observe` first.
  bool checks_itself = false;
  /// The format stores one time interval for all records, so a run with uneven intervals is
  /// refused.
  bool needs_even_spacing = false;
  /// All files that the output may write, as paths below the output folder. `#` stands for a
  /// number.
  std::vector<std::string> files;
  /// Makes the output. Where this is empty, `Solver::make_output` does.
  std::function<std::unique_ptr<Output>(Solver&)> make;
};

inline void save_solver(Solver& solver, Archive& archive) {
  app::State state = app::State::for_saving(archive);
  solver.checkpoint(state);
}

/// It takes the place of `begin_stage` for the stage that the archive was saved in.
inline void restore_solver(Solver& solver, const Archive& archive, int stage) {
  app::State state = app::State::for_restoring(archive, stage);
  solver.checkpoint(state);
}

/// The settings that a solver has chosen by itself.
inline Report describe_solver(const Solver& solver) {
  Report report = Report::object();
  solver.describe(report);
  return report;
}

/// A simulation's speed in its field's usual unit.
struct Rate {
  std::string key, unit;  ///< Such as "ns_per_day" and "ns/day".
  double value;
};

/// The number of cells or particles, which the memory grows with.
struct Size {
  std::string item;  ///< Such as "cell".
  std::int64_t count;
};

/// A deck with its inputs read and checked. It needs no device until it makes a solver.
class Simulation {
 public:
  virtual ~Simulation() = default;

  /// One for each of the deck's stages.
  virtual const std::vector<StagePlan>& stages() const = 0;
  virtual std::vector<Column> columns() const = 0;
  virtual std::vector<OutputPlan> outputs() const = 0;

  /// Sizes, derived settings and memory.
  virtual Report describe() const = 0;
  virtual std::vector<std::string> warnings() const = 0;
  /// The files that the deck's inputs led to, and that the deck doesn't name.
  virtual std::vector<std::filesystem::path> included_files() const { return {}; }
  /// Whether another seed gives another result. If not, replicas would be identical.
  virtual bool uses_seed() const { return true; }

  /// About the size of what `Solver::checkpoint` stores.
  virtual std::int64_t state_bytes() const = 0;
  virtual Rate rate(Span done, double seconds) const = 0;
  virtual std::optional<Size> size() const { return std::nullopt; }
  /// The number of windows that each step advances, for a free energy.
  virtual int windows() const { return 1; }
  /// Adds figures about one step to the result of `bench`.
  virtual void describe_step(Report& /*report*/) const {}
  /// The steps that `bench` takes before it times: enough for the solver to tune itself, and to
  /// have done all of its periodic work.
  virtual std::int64_t warm_up_steps() const { return 512; }

  /// Throws InputError unless the simulation can be decomposed over `ranks`, which is more than
  /// one.
  virtual void require_decomposable(int ranks) const {
    throw InputError("one simulation takes one rank and one device; to use " +
                     std::to_string(ranks) + ", give --replicas or --sweep");
  }

  /// Once the run has finished and its outputs are closed: draws what follows from the files in
  /// `folder`, and adds it to the summary. Returns a line that tells the user, or an empty one.
  virtual std::string conclude(const std::filesystem::path& /*folder*/, Report& /*summary*/,
                               Console& /*console*/) const {
    return {};
  }

  /// The simulation and `device` outlive the solver. Throws DeviceError if it doesn't fit.
  virtual std::unique_ptr<Solver> make_solver(Device& device) const = 0;
};

}  // namespace roil::driver
