#include "roil/driver/folder/folder.hpp"

#include <algorithm>
#include <cerrno>
#include <map>
#include <regex>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include "embedded/viewing.hpp"
#include "roil/io/output/csv_log.hpp"
#include "roil/io/output/files/output_file.hpp"
#include "roil/io/text/text_file.hpp"

namespace roil::driver {
namespace {

namespace fs = std::filesystem;

fs::path checked_folder(const Options& options) {
  fs::path path = output_path(options);
  if (exists(symlink_status(path)) && !is_directory(path)) {
    throw InputError(fmt::format("{}: is a file; name a folder with --out", path.string()));
  }
  return path;
}

/// Copies a file to a free name such as log.kept-1.csv, and returns that.
fs::path keep_copy(const fs::path& path) {
  for (int number = 1;; ++number) {
    fs::path copy = fs::path(path).replace_extension(
        fmt::format(".kept-{}{}", number, path.extension().string()));
    if (exists(symlink_status(copy))) continue;
    replace_file(
        copy, [&](const fs::path& draft) { copy_file(path, draft); }, Replacing::unrecorded);
    return copy;
  }
}

}  // namespace

fs::path output_path(const Options& options) {
  if (!options.out.empty()) return options.out;
  const fs::path unpacked = options.deck.extension() == ".gz" ? options.deck.stem() : options.deck;
  return unpacked.stem().string() + ".out";
}

OutputFolder::OutputFolder(const Program& program, const Options& options)
    : program_(program),
      path_(checked_folder(options)),
      running_deck_(options.deck),
      inventory_(path_) {
  lock();
}

OutputFolder::~OutputFolder() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

/// A folder that doesn't exist yet, or whose file system has no locks, stays unlocked.
void OutputFolder::lock() {
  if (descriptor_ >= 0) return;
  const int descriptor = ::open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor >= 0 && ::flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    ::close(descriptor);
    throw InputError(fmt::format(
        "{}: another run is writing into this folder; wait for it, or name another with --out",
        path_.string()));
  }
  descriptor_ = descriptor;
}

bool OutputFolder::holds_results() const {
  // Rows follow the first checkpoint, so a run that ended before it has left nothing of worth.
  if (inventory_.origin(file_names::log) == Origin::roil) return CsvLog::has_rows(log());
  const std::set<fs::path> by_products = {file_names::deck,  file_names::view, file_names::progress,
                                          file_names::start, file_names::page, file_names::ensemble,
                                          file_names::table};
  return std::ranges::any_of(inventory_.listed(), [&](const fs::path& name) {
    return !by_products.contains(name) && inventory_.origin(name) == Origin::roil;
  });
}

void OutputFolder::reserve(const fs::path& pattern, IfEdited if_edited) {
  const auto refuse = [&](const fs::path& name, const char* cause) {
    throw InputError(fmt::format(
        "{}: the run needs this name, but {}; move it away, or name another folder with --out",
        (path_ / name).string(), cause));
  };
  for (fs::path name = pattern.parent_path(); !name.empty(); name = name.parent_path()) {
    if (!inventory_.find(name).empty() && !is_directory(path_ / name)) {
      refuse(name, "this is no folder");
    }
    subfolders_.insert(name);
  }
  // A resumed run leaves its earlier numbered frames alone, so those need not be read.
  const bool skips_listed = pattern.stem() == "#" && if_edited == IfEdited::keep_a_copy;
  for (const fs::path& name : inventory_.find(pattern)) {
    reserved_.insert(name);
    if (edited_.contains(name) || (skips_listed && inventory_.lists(name))) continue;
    const Origin origin = inventory_.origin(name);
    if (origin == Origin::user) refuse(name, "there is a file which Roil did not write");
    if (origin != Origin::edited) continue;
    if (if_edited == IfEdited::refuse) refuse(name, "the file has changed since Roil wrote it");
    edited_.insert(name);
  }
}

void OutputFolder::reserve_deck() {
  const fs::path path = path_ / file_names::deck;
  std::error_code absent;
  keeps_users_deck_ = equivalent(path, running_deck_, absent) &&
                      file_starts_with(path, deck_heading) &&
                      WrittenFiles(path_).origin(file_names::deck) != Origin::roil;
  if (keeps_users_deck_) {
    inventory_.disown(file_names::deck);
  } else {
    reserve(file_names::deck);
  }
}

void OutputFolder::reserve_damaged_checkpoint() {
  if (is_regular_file(checkpoint()) && !is_empty(checkpoint())) {
    edited_.insert(file_names::checkpoint);
  } else if (is_regular_file(checkpoint())) {
    inventory_.adopt(file_names::checkpoint);
  }
}

void OutputFolder::require_inputs_untouched(const std::vector<Input>& inputs, bool clears) const {
  std::map<fs::path, const Input*> by_path;
  for (const Input& input : inputs) by_path[fs::weakly_canonical(input.path)] = &input;
  std::vector<fs::path> names(reserved_.begin(), reserved_.end());
  if (clears) std::ranges::copy(inventory_.listed(), std::back_inserter(names));
  for (const fs::path& name : names) {
    const auto found = by_path.find(weakly_canonical(path_ / name));
    if (found == by_path.end()) continue;
    if (!reserved_.contains(name) && inventory_.origin(name) != Origin::roil) continue;
    throw InputError(
        fmt::format("{}{} is an input, and this command would replace it with the other results "
                    "there; copy it elsewhere, or name another folder with --out",
                    found->second->place, (path_ / name).string()));
  }
}

void OutputFolder::update_record(Console& console) {
  std::vector<fs::path> taken(inventory_.adopted().begin(), inventory_.adopted().end());
  for (const fs::path& name : std::exchange(edited_, {})) {
    console.warn(fmt::format("{}: was not as Roil wrote it; {} is a copy", (path_ / name).string(),
                             keep_copy(path_ / name).filename().string()));
    taken.push_back(name);
  }
  std::set<fs::path> subfolders = subfolders_;
  for (const fs::path& name : taken) {
    for (fs::path up = name.parent_path(); !up.empty(); up = up.parent_path())
      subfolders.insert(up);
  }
  with_output_errors(path_, [&] { record_existing(path_, taken, subfolders); });
  inventory_ = Inventory(path_);
}

void OutputFolder::clear(Console& console) {
  create_directories(path_);
  lock();
  if (!inventory_.adopted().empty() || !edited_.empty()) update_record(console);
  // The checkpoints are removed first, since a checkpoint needs the other files to resume.
  for (const fs::path& file : {previous_checkpoint(), checkpoint()}) remove_written(file);
  WrittenFiles(path_).remove_all();
}

void OutputFolder::start(Console& console) {
  update_record(console);
  WrittenFiles(path_).remove_drafts();
  remove_written(summary());
  add_view();
}

void OutputFolder::write_deck(const std::string& resolved_deck) const {
  if (keeps_users_deck_) return;
  replace_text(path_ / file_names::deck, std::string(deck_heading) + resolved_deck);
}

void OutputFolder::add_view() const {
  const fs::path path = path_ / file_names::view;
  if (program_.scene.empty() || exists(symlink_status(path))) return;
  // One file holds both modules, so the scene must not import the other.
  const std::regex its_import(R"(\nfrom viewing import (\([^)]*\)|.*)\n)");
  const std::string scene = std::regex_replace(std::string(program_.scene), its_import, "");
  replace_text(path, fmt::format("{}\n\n{}", embedded::viewing, scene));
}

}  // namespace roil::driver
