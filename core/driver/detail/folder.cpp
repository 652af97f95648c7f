#include "roil/driver/detail/folder.hpp"

#include <cerrno>
#include <regex>
#include <string_view>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include "embedded/viewing.hpp"
#include "roil/io/detail/csv_log.hpp"
#include "roil/io/detail/output_file.hpp"
#include "roil/io/detail/text_file.hpp"

namespace roil::driver {
namespace {

namespace fs = std::filesystem;

/// It tells a resolved deck from a user's own deck.yaml.
constexpr std::string_view deck_heading = "# The deck as Roil ran it, with every default.\n";

}  // namespace

fs::path output_path(const Options& options) {
  if (!options.out.empty()) return options.out;
  const fs::path unpacked = options.deck.extension() == ".gz" ? options.deck.stem() : options.deck;
  return unpacked.stem().string() + ".out";
}

Folder::Folder(const Program& program, const Options& options)
    : program_(program), path_(output_path(options)) {
  if (exists(path_) && !is_directory(path_)) {
    throw InputError(fmt::format("{}: is a file; name a folder with --out", path_.string()));
  }
  lock();
}

Folder::~Folder() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

/// A folder that doesn't exist yet, or whose file system has no locks, stays unlocked.
void Folder::lock() {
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

std::vector<fs::path> Folder::own_files() const {
  if (!exists(path_)) return {};
  // The checkpoints come first: while one is there, the rest must be too.
  std::vector<fs::path> files = {previous_checkpoint(), checkpoint(), summary(), log()};
  const std::vector<fs::path> outputs = program_.output_files(path_);
  files.insert(files.end(), outputs.begin(), outputs.end());
  std::erase_if(files, [](const fs::path& file) { return !exists(symlink_status(file)); });
  return files;
}

void Folder::require_free(bool overwrite) const {
  if (exists(deck()) && !read_text(deck()).starts_with(deck_heading)) {
    throw InputError(
        fmt::format("{}: a run would replace this file, which Roil did not write; "
                    "name another folder with --out",
                    deck().string()));
  }
  // Rows follow the first checkpoint, so a run that ended before it has left nothing of worth.
  const bool is_false_start = exists(deck()) && exists(log()) && !CsvLog::has_rows(log());
  if (!overwrite && !own_files().empty() && !is_false_start) {
    throw InputError(
        fmt::format("{}: holds results, but no checkpoint to resume from; replace "
                    "them with --overwrite, or name another folder with --out",
                    path_.string()));
  }
}

void Folder::clear() {
  create_directories(path_);
  lock();
  for (const fs::path& file : own_files()) remove_all(file);
  remove(progress());
  remove(path_ / file_names::page);
}

void Folder::start(const std::string& resolved_deck) const {
  remove(summary());
  replace_text(deck(), std::string(deck_heading) + resolved_deck);
  add_view();
}

void Folder::add_view() const {
  const fs::path path = path_ / "view.py";
  if (program_.scene.empty() || exists(path)) return;
  // One file holds both modules, so the scene must not import the other.
  const std::regex its_import(R"(\nfrom viewing import (\([^)]*\)|.*)\n)");
  const std::string scene = std::regex_replace(std::string(program_.scene), its_import, "");
  replace_text(path, fmt::format("{}\n\n{}", embedded::viewing, scene));
}

}  // namespace roil::driver
