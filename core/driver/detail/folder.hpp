#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "roil/driver/detail/program.hpp"

namespace roil::driver {

/// For `status` and `report`, which work without taking the folder.
namespace file_names {
inline constexpr const char *summary = "summary.json", *progress = "progress.json",
                            *ensemble = "ensemble.json", *job = "job.sh", *deck = "deck.yaml",
                            *log = "log.csv", *page = "report.html";
}  // namespace file_names

/// The folder that `--out` names, or else DECKNAME.out.
std::filesystem::path output_path(const Options& options);

/// A run's output folder. Files in it that Roil did not write are never touched.
class Folder {
 public:
  /// Throws InputError if `output_path` is a file, or if another run holds it.
  Folder(const Program& program, const Options& options);
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path checkpoint() const { return path_ / "checkpoint.h5"; }
  std::filesystem::path previous_checkpoint() const { return path_ / "checkpoint.previous.h5"; }
  std::filesystem::path deck() const { return path_ / file_names::deck; }
  std::filesystem::path log() const { return path_ / file_names::log; }
  std::filesystem::path summary() const { return path_ / file_names::summary; }
  std::filesystem::path progress() const { return path_ / file_names::progress; }

  /// Throws InputError if a new run here would destroy results, or a deck that a user wrote.
  void require_free(bool overwrite) const;

  /// Creates the folder, or removes the files of an earlier run. Throws InputError if another run
  /// has taken it meanwhile.
  void clear();

  /// Writes the resolved deck. An earlier summary no longer holds, and goes.
  void start(const std::string& resolved_deck) const;

  /// Writes view.py, unless there is one, which its user may have changed.
  void add_view() const;

 private:
  std::vector<std::filesystem::path> own_files() const;
  void lock();

  const Program& program_;
  std::filesystem::path path_;
  /// It holds the lock, which the system lifts however the process ends.
  int descriptor_ = -1;
};

}  // namespace roil::driver
