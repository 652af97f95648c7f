#pragma once

// A program of your own: you give its keys and its solver, and Roil gives it the command line,
// units, the log, frames for ParaView, checkpoints, signals, ensembles and Slurm jobs.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "roil/device/buffer.hpp"
#include "roil/io/deck_value.hpp"
#include "roil/model/vec3.hpp"

namespace roil::app {

/// A solver gives such values in the model's units, and the files have them in the deck's.
struct Measure {
  std::string name;
  Quantity quantity = Quantity::number;
  int components = 1;  ///< In a frame. The log has one.
};

/// The first array of a frame holds their positions.
struct Particles {
  std::int64_t count;
};

/// Arrays have a value for each cell, and x varies fastest.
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
  virtual ~State() = default;

  template <class T>
  void keep(const std::string& name, T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    keep_bytes(name, &value, sizeof(T), nullptr);
  }

  /// The buffer has its size already.
  template <class T>
  void keep(const std::string& name, Buffer<T>& buffer, Stream& stream) {
    keep_bytes(name, buffer.data(), buffer.size() * sizeof(T), &stream);
  }

 private:
  virtual void keep_bytes(const std::string& name, void* data, std::size_t bytes,
                          Stream* stream) = 0;
};

/// A simulation on a device. Several may run at once, so it keeps nothing in globals.
class Solver {
 public:
  virtual ~Solver() = default;

  /// Takes so many steps of one of the deck's `stages`, which has its `timestep`. It returns once
  /// they are done. It may throw InstabilityError.
  virtual void advance(std::int64_t steps, const deck::Value& stage) = 0;

  /// A value for each column. One that isn't finite ends the run with status 3.
  virtual std::vector<double> observe() = 0;

  /// For each array, all components of the first particle or cell, then of the second, and so on.
  virtual std::vector<std::vector<double>> frame() = 0;

  /// Calls `state.keep` for all that changes as it runs.
  virtual void checkpoint(State& state) = 0;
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
  /// It refuses a deck that can't run through `deck::Value::fail`.
  std::function<Outline(const deck::Value& deck)> outline;
  /// With the state at the start. A checkpoint may then replace that.
  std::function<std::unique_ptr<Solver>(const Task& task)> make_solver;
  /// For `report`: sentences on the method, with what to cite.
  std::string methods;
};

/// Does what the command line says, and returns the exit status.
int run(const Application& application, int argc, const char* const* argv);

}  // namespace roil::app
