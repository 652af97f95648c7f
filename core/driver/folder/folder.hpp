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

/// For `status` and `report`, which work without taking the folder.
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

/// A run's output folder. Files in it that are not as Roil wrote them are never lost. Nothing on
/// the disk changes before `clear` or `start`, so that a refusal leaves the folder as it was.
class Folder {
 public:
  /// Throws InputError if `output_path` is a file, or if another run holds it.
  Folder(const Program& program, const Options& options);
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path checkpoint() const { return path_ / file_names::checkpoint; }
  std::filesystem::path previous_checkpoint() const {
    return path_ / file_names::previous_checkpoint;
  }
  std::filesystem::path log() const { return path_ / file_names::log; }
  std::filesystem::path summary() const { return path_ / file_names::summary; }
  std::filesystem::path progress() const { return path_ / file_names::progress; }

  Holdings& holdings() { return holdings_; }

  /// Whether a run has left anything of worth here.
  bool holds_results() const;

  /// What happens to a file that Roil wrote, and that has changed since.
  enum class IfEdited { refuse, keep_a_copy };
  /// Throws InputError unless Roil may write the files that fit `pattern`, as in
  /// `OutputPlan::files`.
  void reserve(const std::filesystem::path& pattern, IfEdited if_edited = IfEdited::refuse);
  /// The same for deck.yaml, which stays as it is if it was edited and is the deck being run.
  void reserve_deck();
  /// A checkpoint that can't be read gives way to the next, and a copy of it stays.
  void reserve_damaged_checkpoint();

  /// Throws InputError if one of `inputs` is a reserved file, or with `clears`, any of Roil's.
  void require_spared(const std::vector<Input>& inputs, bool clears) const;

  /// Creates the folder, or removes the files of an earlier run. Throws InputError if another run
  /// has taken it meanwhile.
  void clear(Console& console);

  /// Takes the reserved files in hand. An earlier summary no longer holds, and goes.
  void start(Console& console);

  void write_deck(const std::string& resolved_deck) const;
  /// Writes view.py, unless there is one, which its user may have changed.
  void add_view() const;

 private:
  void lock();
  void update_record(Console& console);

  const Program& program_;
  std::filesystem::path path_, running_deck_;
  /// It holds the lock, which the system lifts however the process ends.
  int descriptor_ = -1;
  Holdings holdings_;
  std::set<std::filesystem::path> reserved_, subfolders_, edited_;
  bool spares_deck_ = false;
};

}  // namespace roil::driver
