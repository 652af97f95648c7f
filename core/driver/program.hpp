#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "roil/device/ranks/communicator.hpp"
#include "roil/driver/console.hpp"
#include "roil/driver/methods.hpp"
#include "roil/driver/simulation.hpp"
#include "roil/io/deck/deck.hpp"

namespace roil::driver {

enum ExitStatus { finished = 0, bad_input = 2, unstable = 3, failed = 4, stopped = 75 };

/// What the command line said.
struct Options {
  std::filesystem::path deck, out;
  std::vector<std::string> overrides;
  std::string device = "auto";
  std::string precision;
  int threads = 0;  ///< Zero leaves the choice to OpenMP.
  bool reproducible = false, overwrite = false, quiet = false, json = false;
  double walltime = 0;  ///< In seconds. Zero sets no limit.
  double seconds = 5;
  bool profile = false;
  /// The one argument of `init`, `explain` or `generate`.
  std::string subject;
  /// Where `report` writes. Empty: into the folder.
  std::filesystem::path page;
  /// Zero, with no sweep, makes a single run. Zero `at_once` leaves it to the device.
  int replicas = 0, at_once = 0;
  std::vector<std::string> sweeps;
  struct Job {
    double seconds = 0;
    std::optional<int> gpus;
    bool is_dry_run = false;
    std::vector<std::string> sbatch_options;
  } job;
  /// Those that `status` or `report` looks at.
  std::vector<std::string> folders;
  /// The options of a program's own command, by name. One that was not given is empty.
  std::map<std::string, std::string> extra;
  /// The processes that were started together with this command line.
  Communicator ranks;
  /// Those that share one simulation, or will once its job starts.
  int sharers = 1;
  /// While `Program::load` runs: the checkpoint from which the run will resume, if it does.
  const Archive* resumed = nullptr;
  /// Of an ensemble's member, which may start long after the command: the deck as it was read
  /// then, and the fingerprint that each input had, by its path.
  std::shared_ptr<const deck::Node> document;
  std::shared_ptr<const std::map<std::string, std::string>> fingerprints;

  bool is_ensemble() const { return replicas > 0 || !sweeps.empty(); }
};

/// A command that one program alone has. It takes a deck.
struct Command {
  struct Option {
    std::string name, value_name, help;
  };

  std::string name, help;
  std::vector<Option> options;
  std::function<Report(deck::Deck&, const Options&, Console&)> run;
};

/// Curves in one of a program's CSV files, for `report`.
struct Profile {
  std::string stem, x;
  /// A column. With an underscore at its end, it is how the names of several begin.
  std::string y;
  /// Rows that agree in this column make one curve.
  std::string group;
  bool is_logarithmic = false;
};

/// All that the driver needs to know of a program.
struct Program {
  std::string name, description;
  std::vector<std::string> precisions;  ///< The default first.
  /// Made by `deck_schema`.
  deck::Key schema;
  /// Reads the inputs that a deck names, and throws InputError for whatever can't run. The deck
  /// outlives the result.
  std::function<std::unique_ptr<Simulation>(deck::Deck&, const Options&)> load;
  /// A run keeps the settings with which it began. For one whose deck release 0.1 resolved to
  /// `first`, this states in `document` the defaults that have changed since.
  std::function<void(deck::Node& document, const deck::Node& first)> keep_first_defaults;
  std::vector<Command> commands;
  /// A Python module that ends in a call of `main` from viewing.py. Empty: folders get no view.py.
  std::string_view scene;
  /// From a deck as it was run.
  std::function<void(const deck::Node&, Methods&)> describe_methods;
  std::vector<Profile> profiles;
};

/// Whether release 0.1 began the run that wrote `checkpoint`, which then keeps that one's defaults.
bool began_in_first_release(const Archive& checkpoint);
/// The deck of such a run, as that release last stored it.
deck::Node first_release_deck(const Archive& checkpoint);

/// Does what the command line says, and returns the exit status.
int run_program(const Program& program, int argc, const char* const* argv);

/// What `--device` comes to on this rank: "cpu" or "gpu:N". Both throw DeviceError.
std::string choose_device(const Options& options, Console& console);
/// That device, with the threads that `--threads` asks for.
Device open_device(const Options& options, Console& console);

}  // namespace roil::driver
