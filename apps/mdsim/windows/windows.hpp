#pragma once

// Windows are copies of one system whose energies differ in named parameters, such as the lambdas
// of an alchemical change or the centres of umbrellas. They run side by side and exchange replicas.
// Their samples end in free energies.

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "roil/driver/console.hpp"
#include "roil/driver/simulation.hpp"
#include "roil/mdsim/setup/setup.hpp"
#include "roil/model/statistics/window_analysis.hpp"

namespace roil::mdsim {

/// What is measured on one configuration, in the model's units.
struct WindowSample {
  /// The potential energy in each window. Any part that is the same in all may be left out.
  std::vector<double> energies;
  /// One for each of `Windows::values`.
  std::vector<double> values;
};

/// The samples of the last stage that has any, once they are known to overlap.
struct WindowResults {
  /// Energies are in kT, and values in the units of their columns.
  const std::vector<statistics::WindowSeries>& series;
  const statistics::WindowAnalysis& analysis;
  /// The time of each sample of the longest series, and kT, both in the deck's units.
  const std::vector<double>& times;
  double kt;
  /// Empty if no file is to be written.
  std::filesystem::path folder;
  driver::Console& console;
  /// The run's last words, such as its free energy.
  std::string& headline;

  /// Writes a CSV file into the folder, if there is one.
  void write_table(const std::string& name, const std::vector<Column>& columns,
                   const std::vector<std::vector<double>>& rows) const;
};

/// All that the running of windows needs to know of one kind of them. Its functions may be called
/// on several threads at once, and for as long as the deck lives. They must not refer to the Setup
/// that they were made from, which is gone by then.
struct Windows {
  /// For each window, the values of the same parameters of a Context. Neighbours should overlap.
  std::vector<md::NamedValues> parameters;
  /// Changes a copy of the deck's set-up so that its stages begin with a window's parameters.
  std::function<void(Setup&, int window)> specialize;
  /// Gives a context a window's parameters. If this is empty, they are set one by one.
  std::function<void(md::Context&, int window)> enter;
  /// Whether a stage has these parameters. If this is empty, all have.
  std::function<bool(int stage)> acts_in;

  /// The deck's interval between samples, at which replicas are exchanged too.
  const deck::Value* every;
  bool exchanges = true;
  /// The deck's key that lists the windows, which messages name.
  const deck::Value* keys;
  /// The one window to run, if not all.
  std::optional<int> only;

  /// Further columns of samples.csv.
  std::vector<Column> values;
  /// Measures a context that is in `window`, and leaves it as it was.
  std::function<WindowSample(md::Context&, int window)> sample;

  /// Says where to add windows between `window` and the next, such as "add a state at vdw 0.75".
  std::function<std::string(int window)> advise;
  /// Adds its findings to the run's summary, and may write `files` into the folder.
  std::function<void(const WindowResults&, Report& summary)> conclude;
  std::vector<std::string> files;
  /// A file in each window's folder with its samples in another program's format, if it has a name.
  struct Export {
    std::string name;
    /// The arguments are as in `WindowResults`.
    std::function<std::string(int window, const statistics::WindowSeries&,
                              const std::vector<double>& times, double kt)>
        text;
  } exported;
  /// Adds to what `check` prints.
  std::function<void(Report&)> describe;

  int size() const { return static_cast<int>(parameters.size()); }
};

/// One simulation of all windows, or of `Windows::only`. Throws InputError.
std::unique_ptr<driver::Simulation> make_window_simulation(const Setup& setup, Windows windows);

}  // namespace roil::mdsim
