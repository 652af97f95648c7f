#pragma once

// A program of your own: you give its keys and its solver, and Roil gives it the command line,
// units, the log, frames for ParaView, checkpoints, signals, ensembles and Slurm jobs.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "roil/device/buffer.hpp"
#include "roil/io/deck_value.hpp"
#include "roil/model/vec3.hpp"

namespace roil {
class Archive;
class Report;
namespace driver {
class Output;
}  // namespace driver
}  // namespace roil

namespace roil::app {

/// A column of the log or an array of a frame. The solver computes it in the model's units, and
/// the driver writes it in the deck's.
struct Measure {
  std::string name;
  Quantity quantity = Quantity::number;
  int components = 1;  ///< For an array. A column has one.
};

/// A frame of particles. Its first array holds their positions.
struct Particles {
  std::int64_t count;
};

/// A frame on a grid. Arrays have a value for each cell, and x varies fastest.
struct Grid {
  Vec3<int> cells;
  Vec3d corner, spacing;
};

/// What a deck will write. `check` needs no more.
struct Outline {
  std::variant<Particles, Grid> geometry;
  std::vector<Measure> columns;  ///< Of the log.
  std::vector<Measure> arrays;   ///< Of a frame.
  std::vector<std::string> warnings;
};

/// A checkpoint that is being written or read. `keep` copies in whichever direction is needed.
class State {
 public:
  static State for_saving(Archive& archive) { return {&archive, nullptr, 0}; }
  static State for_restoring(const Archive& archive, int stage) {
    return {nullptr, &archive, stage};
  }

  template <class T>
  void keep(const std::string& name, T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    keep_bytes(name, &value, sizeof(T), nullptr);
  }

  /// The buffer must have its size already.
  template <class T>
  void keep(const std::string& name, Buffer<T>& buffer, Stream& stream) {
    keep_bytes(name, buffer.data(), buffer.size() * sizeof(T), &stream);
  }

  /// The checkpoint's named arrays, for a solver that stores them itself. One of the two is null.
  Archive* saving() const { return saving_; }
  const Archive* restoring() const { return restoring_; }
  /// While restoring: the index of the stage in which the checkpoint was written.
  int stage() const { return stage_; }

 private:
  State(Archive* saving, const Archive* restoring, int stage)
      : saving_(saving), restoring_(restoring), stage_(stage) {}

  void keep_bytes(const std::string& name, void* data, std::size_t bytes, Stream* stream);

  Archive* saving_;
  const Archive* restoring_;
  int stage_;
};

/// A stretch of a run. As a limit, it ends with whichever of the two is reached first.
struct Span {
  static constexpr std::int64_t endless = std::numeric_limits<std::int64_t>::max();

  std::int64_t steps = endless;
  double time = std::numeric_limits<double>::infinity();
};

/// A simulation's state on a device, as the time loop sees it. Those of `mdsim` and `fluidsim` are
/// of this class too. Several may run at once, so a solver keeps nothing in globals. Any function
/// may throw InstabilityError.
class Solver {
 public:
  struct Progress {
    Span taken;            ///< Its time is read only in a stage of adaptive steps.
    bool settled = false;  ///< The stage has reached its goal, and ends early.
  };

  virtual ~Solver() = default;

  /// Called before the first step of each stage. A resumed stage gets `checkpoint` instead.
  virtual void begin_stage(int /*index*/) {}

  /// Takes `steps` steps of one of the deck's `stages`, which has the `timestep`, and returns once
  /// they are done. A solver overrides either this or `advance_within`.
  virtual void advance(std::int64_t steps, const deck::Value& stage);

  /// For stages that may end early or adapt their steps: takes at least one step, and goes no
  /// further than `limit`.
  virtual Progress advance_within(Span limit, const deck::Value& stage);

  /// A value for each column of the log. One that isn't finite ends the run with status 3.
  virtual std::vector<double> observe() = 0;

  /// For each array, all components of the first particle or cell, then of the second, and so on.
  virtual std::vector<std::vector<double>> frame() { return {}; }

  /// Calls `state.keep` for all that changes as it runs.
  virtual void checkpoint(State& state) = 0;

  /// A warning about the stage that has just ended, such as that it did not converge.
  virtual std::optional<std::string> end_warning() { return std::nullopt; }

  /// For outputs beyond the log and the frames: the one at `index` in `Simulation::outputs`.
  virtual std::unique_ptr<driver::Output> make_output(std::size_t index);

  /// Enters the settings that the solver has chosen by itself, for summary.json.
  virtual void describe(Report& /*report*/) const {}
};

/// What a solver is made from. It outlives the solver.
struct Task {
  const deck::Value& deck;
  Device& device;
  std::string precision;
  bool is_reproducible;
};

struct Application {
  std::string name, description;
  /// The choices of a deck's `units` and of `--precision`, each with its default first.
  std::vector<std::string> units = {"si", "none"}, precisions = {"double"};
  /// Its own keys at the top of a deck, and in each stage.
  std::vector<deck::Key> keys, stage_keys;
  /// Checks the deck, and calls `fail` on a value that can't run.
  std::function<Outline(const deck::Value& deck)> outline;
  /// Makes a solver in its initial state. When a run resumes, a checkpoint then replaces that.
  std::function<std::unique_ptr<Solver>(const Task& task)> make_solver;
  /// For `report`: sentences on the method, with what to cite.
  std::string methods;
};

/// Does what the command line says, and returns the exit status.
int run(const Application& application, int argc, const char* const* argv);

}  // namespace roil::app
