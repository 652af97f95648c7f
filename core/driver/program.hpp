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
#include "roil/driver/outcome.hpp"
#include "roil/driver/simulation.hpp"
#include "roil/io/deck/deck.hpp"

namespace roil::driver {

class Html;
struct Results;

/// The options and arguments of the command line.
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
  /// With no replicas and no sweep there is a single run. With `at_once` zero, the device decides
  /// how many members run at a time.
  int replicas = 0, at_once = 0;
  std::vector<std::string> sweeps;
  struct Job {
    double seconds = 0;
    std::optional<int> gpus;
    bool is_dry_run = false;
    std::vector<std::string> sbatch_options;
  } job;
  /// The output folders that `status` or `report` reads.
  std::vector<std::string> folders;
  /// The options of a program's own command, by name. One that was not given is empty.
  std::map<std::string, std::string> extra;
  /// The arguments and options of a `Converter`, by name, each as often as it was given.
  std::map<std::string, std::vector<std::string>> repeated;
  /// The processes that were started together with this command line.
  Communicator ranks;
  /// The number of ranks that share one simulation, or that will once its Slurm job starts.
  int simulation_ranks = 1;
  /// While `Program::load` runs: the checkpoint from which the run will resume, if it does.
  const Archive* resumed = nullptr;
  /// For an ensemble's member, which may start long after the command was given: the deck as it was
  /// read then, and each input's fingerprint at that time, by path.
  std::shared_ptr<const deck::Node> document;
  std::shared_ptr<const std::map<std::string, std::string>> fingerprints;

  bool is_ensemble() const { return replicas > 0 || !sweeps.empty(); }
};

/// An additional command of one program, such as `mdsim energy`. It takes a deck.
struct Command {
  struct Option {
    std::string name, value_name, help;
  };

  std::string name, help;
  /// One whose name has no dashes is a required argument after the deck.
  std::vector<Option> options;
  std::function<Report(deck::Deck&, const Options&, Console&)> run;
};

/// A command that takes other files in place of a deck, and prints a document: `mdsim import`.
struct Converter {
  std::string name, help;
  /// The first is the argument, which is required. Any of them may be repeated.
  std::vector<Command::Option> options;
  std::function<std::string(const Options&, Console&)> run;
};

/// Curves in one of a program's CSV files, for `report`.
struct Profile {
  std::string stem, x;
  /// A column's name, or with a trailing underscore the prefix of several.
  std::string y;
  /// Rows that agree in this column make one curve.
  std::string group;
  bool is_logarithmic = false;
  /// `stem` is the start of the names of any number of files. In each, `y` is a function of the one
  /// or two columns between `group` and it.
  bool is_surface = false;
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
  /// A resumed run keeps the settings with which it began. For a run that release 0.1 began with
  /// the resolved deck `first`, this writes into `document` the old values of the defaults that
  /// have changed since.
  std::function<void(deck::Node& document, const deck::Node& first)> keep_first_defaults;
  std::vector<Command> commands;
  std::vector<Converter> converters;
  /// A part of a run's report, which comes before the plots of its log. It may be empty.
  std::function<Html(const Results&)> report_section;
  /// A Python module that ends in a call of `main` from viewing.py. Empty: folders get no view.py.
  std::string_view scene;
  /// Writes the report's methods paragraph, from the resolved deck of a run.
  std::function<void(const deck::Node&, Methods&)> describe_methods;
  std::vector<Profile> profiles;
  /// Options that stand for `--set KEY=VALUE`, by their keys.
  std::map<std::string, Command::Option> shorthands;
};

/// Whether release 0.1 began the run that wrote `checkpoint`. Such a run keeps that release's
/// defaults.
bool began_in_first_release(const Archive& checkpoint);
/// The deck of such a run, as that release last stored it.
deck::Node first_release_deck(const Archive& checkpoint);

/// Does what the command line says, and returns the exit status.
int run_program(const Program& program, int argc, const char* const* argv);

}  // namespace roil::driver
