#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "roil/driver/folder/identity.hpp"
#include "roil/driver/folder/inventory.hpp"
#include "roil/driver/program.hpp"

namespace roil::driver {

/// The fixed names in an output folder. `status` and `report` read these files without locking it.
namespace file_names {
inline constexpr const char *summary = "summary.json", *progress = "progress.json",
                            *ensemble = "ensemble.json", *table = "ensemble.csv", *job = "job.sh",
                            *deck = "deck.yaml", *log = "log.csv", *page = "report.html",
                            *view = "view.py", *checkpoint = "checkpoint.h5",
                            *previous_checkpoint = "checkpoint.previous.h5", *start = "start.h5";
}  // namespace file_names

/// How a resolved deck and a report begin.
inline constexpr std::string_view deck_heading = "# The deck as Roil ran it, with every default.\n",
                                  page_heading =
                                      "<!doctype html>\n<html lang=en><head><meta charset=utf-8>"
                                      "<meta name=viewport content='width=device-width'>\n"
                                      "<meta http-equiv=Content-Security-Policy";

/// The folder that `--out` names, or else DECKNAME.out.
std::filesystem::path output_path(const Options& options);

/// A run's output folder, locked against other runs. Files that Roil didn't write, or that were
/// edited since, are never lost. Nothing on the disk changes before `clear` or `start`, so a
/// refused command leaves the folder as it was.
class OutputFolder {
 public:
  /// Throws InputError if `output_path` is a file, or if another run holds it.
  OutputFolder(const Program& program, const Options& options);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path checkpoint() const { return path_ / file_names::checkpoint; }
  std::filesystem::path previous_checkpoint() const {
    return path_ / file_names::previous_checkpoint;
  }
  std::filesystem::path log() const { return path_ / file_names::log; }
  std::filesystem::path summary() const { return path_ / file_names::summary; }
  std::filesystem::path progress() const { return path_ / file_names::progress; }

  Inventory& inventory() { return inventory_; }

  /// Whether the folder holds results of an earlier run, beyond by-products such as deck.yaml.
  bool holds_results() const;

  /// What happens to a file that Roil wrote, and that has changed since.
  enum class IfEdited { refuse, keep_a_copy };
  /// Throws InputError unless Roil may write the files that fit `pattern`, as in
  /// `OutputPlan::files`.
  void reserve(const std::filesystem::path& pattern, IfEdited if_edited = IfEdited::refuse);
  /// Like `reserve` for deck.yaml, which is left alone if it was edited and is the deck being run.
  void reserve_deck();
  /// Lets an unreadable checkpoint be replaced, and keeps a copy of it.
  void reserve_damaged_checkpoint();

  /// Throws InputError if one of `inputs` is a reserved file, or with `clears`, any of Roil's.
  void require_inputs_untouched(const std::vector<Input>& inputs, bool clears) const;

  /// Creates the folder, or removes the files of an earlier run. Throws InputError if another run
  /// has taken it meanwhile.
  void clear(Console& console);

  /// Enters the reserved files in the folder's record, and removes the earlier summary.
  void start(Console& console);

  void write_deck(const std::string& resolved_deck) const;
  /// Writes view.py, unless there is one, which its user may have changed.
  void add_view() const;

 private:
  void lock();
  void update_record(Console& console);

  const Program& program_;
  std::filesystem::path path_, running_deck_;
  /// Holds the flock, which the system releases however the process ends.
  int descriptor_ = -1;
  Inventory inventory_;
  std::set<std::filesystem::path> reserved_, subfolders_, edited_;
  bool keeps_users_deck_ = false;
};

}  // namespace roil::driver
