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

using app::Solver;
using app::Span;

struct StagePlan {
  std::string name;
  Span length;
  /// Zero where the solver adapts its steps. Otherwise `length` is in steps.
  double timestep = 0;
  /// Its steps are iterations, such as a minimiser's, in which no time passes.
  bool is_timeless = false;
  /// The solver chose the time step, so no user can be expected to give a multiple of it.
  bool derives_timestep = false;
};

/// One of a solver's own outputs, such as a trajectory, fields or samples.
class Output {
 public:
  virtual ~Output() = default;

  /// Finds the first `kept` records in `folder`, or throws InputError. Where there are any, nothing
  /// on the disk changes until `sync`, which drops the rest.
  virtual void open(const std::filesystem::path& folder, std::int64_t kept) = 0;

  /// Starts a snapshot. The result writes it, on the I/O thread, while stepping goes on.
  virtual std::function<void()> capture(std::int64_t step, double time) = 0;
  /// While this holds, `capture` is called again for the next piece of the same record. So a record
  /// of any size passes through bounded memory.
  virtual bool has_more() const { return false; }

  /// Both run on the I/O thread, and put every record so far on the disk. `finish` comes last.
  virtual void sync() = 0;
  virtual void finish() = 0;

  /// What it has summed up so far. No record is being written meanwhile, and `restore` comes
  /// before `open`.
  virtual void save(Archive& /*archive*/) {}
  virtual void restore(const Archive& /*archive*/) {}
};

struct OutputPlan {
  std::string name;
  /// An interval in the deck. Null: at the end of each stage. One that settles ends with a record.
  const deck::Value* every;
  std::int64_t record_bytes;
  /// Unless zero, records come in each stage after `every`, and from then on at so many instants
  /// in each decade.
  int per_decade = 0;
  /// Each record replaces the one before it. There is one at the end of each stage.
  bool is_replaced = false;
  /// Its `capture` refuses values that are not finite, which spares the cost of `observe`.
  bool checks_itself = false;
  /// Its files have one spacing in time for all records, so a run that has several is refused.
  bool needs_even_spacing = false;
  /// All that it may write, as paths below the output folder. `#` stands for a number.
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

/// A speed in the unit that a field is used to.
struct Rate {
  std::string key, unit;  ///< Such as "ns_per_day" and "ns/day".
  double value;
};

/// How many there are of what a program's memory grows with.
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
  /// Adds what a reader of `bench` needs to know of one step.
  virtual void describe_step(Report& /*report*/) const {}
  /// Enough for a solver to tune itself and to have done everything that it does from time to time.
  virtual std::int64_t warm_up_steps() const { return 512; }

  /// Throws InputError unless its solver can be shared by so many ranks, which is more than one.
  virtual void require_room_for(int ranks) const {
    throw InputError("one simulation takes one rank and one device; to use " +
                     std::to_string(ranks) + ", give --replicas or --sweep");
  }

  /// The simulation and `device` outlive the solver. Throws DeviceError if it doesn't fit.
  virtual std::unique_ptr<Solver> make_solver(Device& device) const = 0;
};

}  // namespace roil::driver
