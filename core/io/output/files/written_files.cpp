#include "roil/io/output/files/written_files.hpp"

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <mutex>
#include <random>
#include <sstream>
#include <system_error>

#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>

#include "roil/io/output/files/durable_file.hpp"
#include "roil/model/errors.hpp"

// The record is a heading, and then lines that are only ever added:
//
//     folder "NAME" ;
//     file "NAME" OPENING OFFSET LENGTH CHECKSUM ... ;
//
// A file is Roil's if it matches a mark in the last line about it. A line that a full disk has cut
// short lacks its semicolon, and doesn't count.

namespace roil {
namespace {

namespace fs = std::filesystem;
using Mark = WrittenFiles::Mark;

constexpr std::string_view record_heading = "# The files that Roil wrote here. Drafts end in ";

/// The stepping thread and the I/O thread share a folder.
std::mutex record_mutex;

std::uint64_t crc_of(std::string_view bytes, std::uint64_t before = 0) {
  return crc32_z(before, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::uint64_t crc_of(std::ifstream& file, std::int64_t offset, std::int64_t length,
                     std::uint64_t before = 0) {
  std::string bytes(length, '\0');
  file.clear();
  file.seekg(offset).read(bytes.data(), length);
  return crc_of(std::string_view(bytes).substr(0, file.gcount()), before);
}

/// A large file is sampled at even intervals, so that no mark takes longer than some 30 ms.
Mark mark_of(const fs::path& path) {
  constexpr std::int64_t block = 1 << 20, most_blocks = 32;
  std::ifstream file(path, std::ios::binary);
  Mark mark{crc_of(file, 0, FileClaim::opening_size), Mark::whole,
            static_cast<std::int64_t>(file_size(path))};
  const std::int64_t stride = std::max(block, (mark.length - block) / (most_blocks - 1));
  for (std::int64_t offset = 0; offset < mark.length; offset += stride) {
    mark.checksum = crc_of(file, offset, std::min(block, mark.length - offset), mark.checksum);
  }
  return mark;
}

bool matches(const fs::path& path, const Mark& mark) {
  if (mark.offset == Mark::whole) {
    return static_cast<std::int64_t>(file_size(path)) == mark.length && mark_of(path) == mark;
  }
  std::ifstream file(path, std::ios::binary);
  return crc_of(file, mark.offset, mark.length) == mark.checksum;
}

std::string entry(std::string_view kind, const std::string& name,
                  const std::vector<Mark>& marks = {}) {
  std::ostringstream line;
  line << '\n' << kind << ' ' << std::quoted(name);
  for (const auto& [opening, offset, length, checksum] : marks) {
    line << fmt::format(" {} {} {} {}", opening, offset, length, checksum);
  }
  return line.str() + " ;";
}

/// Reads the heading. Empty where there is no record.
std::string read_token(std::istream& record, const fs::path& folder) {
  std::string line(record_heading.size(), '\0');
  if (record.read(line.data(), std::ssize(line)).gcount() == 0) return {};
  if (line != record_heading || !std::getline(record, line)) {
    throw InputError(
        fmt::format("{}: is not Roil's record of the files that it wrote; move it away",
                    (folder / WrittenFiles::record_name).string()));
  }
  return line;
}

/// Adds entries to a folder's record, which it starts if there is none. Returns the token.
std::string append_entries(const fs::path& folder, const std::string& entries) {
  const std::scoped_lock lock(record_mutex);
  const fs::path path = folder / WrittenFiles::record_name;
  std::ifstream record(path);
  std::string token = read_token(record, folder), text = entries;
  if (token.empty()) {
    if (!folder.empty()) create_directories(folder);
    token = fmt::format(".{:08x}.tmp", std::random_device()());
    text = fmt::format("{}{}{}", record_heading, token, entries);
  }
  if (!text.empty()) write_bytes(path, text, std::ios::app);
  return token;
}

}  // namespace

WrittenFiles::WrittenFiles(fs::path folder) : folder_(std::move(folder)) {
  std::ifstream record(folder_ / record_name);
  token_ = read_token(record, folder_);
  for (std::string line; std::getline(record, line); ++entries_) {
    if (!line.ends_with(" ;")) continue;
    std::istringstream words(line);
    std::string kind, name;
    words >> kind >> std::quoted(name);
    // Whatever a record says, nothing outside its folder is touched.
    const fs::path below = fs::path(name).lexically_normal();
    if (below.empty() || below.is_absolute() || *below.begin() == ".." || below == ".") continue;
    if (kind == "folder") subfolders_.insert(name);
    if (kind != "file") continue;
    std::vector<Mark>& marks = marks_[name] = {};
    for (Mark m; words >> m.opening >> m.offset >> m.length >> m.checksum;) marks.push_back(m);
  }
}

std::vector<Mark> WrittenFiles::matching_marks(const std::string& name) const {
  const fs::path path = folder_ / name;
  if (!lists(name) || !is_regular_file(path)) return {};
  // A kill can come between making a file and filling it. An empty one holds nobody's work.
  if (fs::is_empty(path)) return {mark_of(path)};
  for (const Mark& mark : marks_.at(name)) {
    if (matches(path, mark)) return {mark};
  }
  return {};
}

Origin WrittenFiles::origin(const std::string& name) const {
  const fs::path path = folder_ / name;
  if (!fs::exists(symlink_status(path))) return Origin::absent;
  if (!matching_marks(name).empty()) return Origin::roil;
  if (!lists(name) || !is_regular_file(path)) return Origin::user;
  std::ifstream file(path, std::ios::binary);
  const std::uint64_t opening = crc_of(file, 0, FileClaim::opening_size);
  return std::ranges::count(marks_.at(name), opening, &Mark::opening) > 0 ? Origin::edited
                                                                          : Origin::user;
}

std::vector<fs::path> WrittenFiles::files() const {
  std::vector<fs::path> paths;
  for (const auto& [name, marks] : marks_) paths.push_back(folder_ / name);
  for (const std::string& name : subfolders_) {
    for (fs::path& path : WrittenFiles(folder_ / name).files()) paths.push_back(std::move(path));
  }
  return paths;
}

void WrittenFiles::remove_drafts() const {
  if (!exists()) return;
  for (const auto& found : fs::directory_iterator(folder_)) {
    if (found.path().filename().string().ends_with(token_)) remove(found.path());
  }
  for (const std::string& name : subfolders_) WrittenFiles(folder_ / name).remove_drafts();
}

void WrittenFiles::remove_all() const {
  if (!exists()) return;
  remove_drafts();
  for (const auto& [name, marks] : marks_) {
    if (!matching_marks(name).empty()) remove(folder_ / name);
  }
  // A folder comes after those within it. Only an empty one goes, and no link to one.
  for (const std::string& name : std::vector(subfolders_.rbegin(), subfolders_.rend())) {
    WrittenFiles(folder_ / name).remove_all();
    ::rmdir((folder_ / name).c_str());
  }
  remove(folder_ / record_name);
}

/// Drops the lines that later ones have outdated, once those are most of the record.
void WrittenFiles::compact() const {
  constexpr std::size_t least_outdated = 200;
  if (entries_ < 2 * (marks_.size() + subfolders_.size()) + least_outdated) return;
  std::string text = std::string(record_heading) + token_;
  for (const std::string& name : subfolders_) text += entry("folder", name);
  for (const auto& [name, marks] : marks_) text += entry("file", name, marks);
  const fs::path draft = folder_ / (record_name + token_);
  write_bytes(draft, text);
  sync_to_disk(draft);
  rename(draft, folder_ / record_name);
}

FileClaim::FileClaim(fs::path path)
    : path_(std::move(path)), token_(append_entries(path_.parent_path(), "")) {}

fs::path FileClaim::draft() const { return fs::path(path_) += token_; }

std::vector<Mark> FileClaim::require_own() const {
  if (!exists(symlink_status(path_))) return {};
  std::unique_lock lock(record_mutex);
  const WrittenFiles record(path_.parent_path());
  record.compact();
  lock.unlock();
  std::vector<Mark> marks = record.matching_marks(path_.filename());
  if (!marks.empty()) return marks;
  throw OutputError(fmt::format(
      "{}: cannot write: the file there is not as Roil wrote it; move it away", path_.string()));
}

void FileClaim::record_replacement(const fs::path& next) const {
  const Mark coming = mark_of(next);
  std::vector<Mark> marks = require_own();
  marks.push_back(coming);
  append_entries(path_.parent_path(), entry("file", path_.filename(), marks));
}

void FileClaim::record_growth(std::string_view opening, std::int64_t offset,
                              std::string_view bytes) const {
  std::vector<Mark> marks = require_own();
  marks.push_back(
      {crc_of(opening.substr(0, opening_size)), offset, std::ssize(bytes), crc_of(bytes)});
  append_entries(path_.parent_path(), entry("file", path_.filename(), marks));
}

void FileClaim::record_as_it_is() const {
  append_entries(path_.parent_path(), entry("file", path_.filename(), {mark_of(path_)}));
}

void FileClaim::sync() const { sync_to_disk(path_.parent_path() / WrittenFiles::record_name); }

void record_existing(const fs::path& folder, const std::vector<fs::path>& files,
                     const std::set<fs::path>& subfolders) {
  std::string entries;
  for (const fs::path& name : subfolders) entries += entry("folder", name);
  for (const fs::path& name : files) {
    if (name.has_parent_path()) {
      FileClaim(folder / name).record_as_it_is();
    } else {
      entries += entry("file", name, {mark_of(folder / name)});
    }
  }
  append_entries(folder, entries);
}

void remove_written(const fs::path& path) {
  if (WrittenFiles(path.parent_path()).origin(path.filename()) == Origin::roil) remove(path);
}

}  // namespace roil
