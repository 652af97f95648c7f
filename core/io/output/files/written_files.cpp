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
// A file is Roil's if it matches a signature in the last line about it. A line that a full disk has
// cut short lacks its semicolon, and doesn't count.

namespace roil {
namespace {

namespace fs = std::filesystem;
using Signature = WrittenFiles::Signature;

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

/// A large file is sampled at even intervals, so that no signature takes longer than about 30 ms.
Signature signature_of(const fs::path& path) {
  constexpr std::int64_t block = 1 << 20, max_blocks = 32;
  std::ifstream file(path, std::ios::binary);
  Signature signature{crc_of(file, 0, FileClaim::opening_size), Signature::whole,
                      static_cast<std::int64_t>(file_size(path))};
  const std::int64_t stride = std::max(block, (signature.length - block) / (max_blocks - 1));
  for (std::int64_t offset = 0; offset < signature.length; offset += stride) {
    signature.checksum =
        crc_of(file, offset, std::min(block, signature.length - offset), signature.checksum);
  }
  return signature;
}

bool matches(const fs::path& path, const Signature& signature) {
  if (signature.offset == Signature::whole) {
    return static_cast<std::int64_t>(file_size(path)) == signature.length &&
           signature_of(path) == signature;
  }
  std::ifstream file(path, std::ios::binary);
  return crc_of(file, signature.offset, signature.length) == signature.checksum;
}

std::string record_line(std::string_view kind, const std::string& name,
                        const std::vector<Signature>& signatures = {}) {
  std::ostringstream line;
  line << '\n' << kind << ' ' << std::quoted(name);
  for (const auto& [opening, offset, length, checksum] : signatures) {
    line << fmt::format(" {} {} {} {}", opening, offset, length, checksum);
  }
  return line.str() + " ;";
}

/// Reads the record's heading, and returns the suffix in it. An empty result means that there is no
/// record.
std::string read_draft_suffix(std::istream& record, const fs::path& folder) {
  std::string line(record_heading.size(), '\0');
  if (record.read(line.data(), std::ssize(line)).gcount() == 0) return {};
  if (line != record_heading || !std::getline(record, line)) {
    throw InputError(
        fmt::format("{}: is not Roil's record of the files that it wrote; move it away",
                    (folder / WrittenFiles::record_name).string()));
  }
  return line;
}

/// Appends lines to a folder's record, which it creates if necessary. Returns the suffix of drafts.
std::string append_entries(const fs::path& folder, const std::string& entries) {
  const std::scoped_lock lock(record_mutex);
  const fs::path path = folder / WrittenFiles::record_name;
  std::ifstream record(path);
  std::string draft_suffix = read_draft_suffix(record, folder), text = entries;
  if (draft_suffix.empty()) {
    if (!folder.empty()) create_directories(folder);
    draft_suffix = fmt::format(".{:08x}.tmp", std::random_device()());
    text = fmt::format("{}{}{}", record_heading, draft_suffix, entries);
  }
  if (!text.empty()) write_bytes(path, text, std::ios::app);
  return draft_suffix;
}

}  // namespace

WrittenFiles::WrittenFiles(fs::path folder) : folder_(std::move(folder)) {
  std::ifstream record(folder_ / record_name);
  draft_suffix_ = read_draft_suffix(record, folder_);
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
    std::vector<Signature>& signatures = signatures_[name] = {};
    for (Signature m; words >> m.opening >> m.offset >> m.length >> m.checksum;)
      signatures.push_back(m);
  }
}

std::vector<Signature> WrittenFiles::matching_signatures(const std::string& name) const {
  const fs::path path = folder_ / name;
  if (!lists(name) || !is_regular_file(path)) return {};
  // A kill can come between creating a file and filling it. Replacing an empty file loses nothing.
  if (fs::is_empty(path)) return {signature_of(path)};
  for (const Signature& signature : signatures_.at(name)) {
    if (matches(path, signature)) return {signature};
  }
  return {};
}

Origin WrittenFiles::origin(const std::string& name) const {
  const fs::path path = folder_ / name;
  if (!fs::exists(symlink_status(path))) return Origin::absent;
  if (!matching_signatures(name).empty()) return Origin::roil;
  if (!lists(name) || !is_regular_file(path)) return Origin::user;
  std::ifstream file(path, std::ios::binary);
  const std::uint64_t opening = crc_of(file, 0, FileClaim::opening_size);
  return std::ranges::count(signatures_.at(name), opening, &Signature::opening) > 0 ? Origin::edited
                                                                                    : Origin::user;
}

std::vector<fs::path> WrittenFiles::files() const {
  std::vector<fs::path> paths;
  for (const auto& [name, signatures] : signatures_) paths.push_back(folder_ / name);
  for (const std::string& name : subfolders_) {
    for (fs::path& path : WrittenFiles(folder_ / name).files()) paths.push_back(std::move(path));
  }
  return paths;
}

void WrittenFiles::remove_drafts() const {
  if (!exists()) return;
  for (const auto& found : fs::directory_iterator(folder_)) {
    if (found.path().filename().string().ends_with(draft_suffix_)) remove(found.path());
  }
  for (const std::string& name : subfolders_) WrittenFiles(folder_ / name).remove_drafts();
}

void WrittenFiles::remove_all() const {
  if (!exists()) return;
  remove_drafts();
  for (const auto& [name, signatures] : signatures_) {
    if (!matching_signatures(name).empty()) remove(folder_ / name);
  }
  // Reverse order puts a folder after those inside it. rmdir spares links and folders that aren't
  // empty.
  for (const std::string& name : std::vector(subfolders_.rbegin(), subfolders_.rend())) {
    WrittenFiles(folder_ / name).remove_all();
    ::rmdir((folder_ / name).c_str());
  }
  remove(folder_ / record_name);
}

/// Drops the lines that later ones have outdated, once those are most of the record.
void WrittenFiles::compact() const {
  constexpr std::size_t min_outdated = 200;
  if (entries_ < 2 * (signatures_.size() + subfolders_.size()) + min_outdated) return;
  std::string text = std::string(record_heading) + draft_suffix_;
  for (const std::string& name : subfolders_) text += record_line("folder", name);
  for (const auto& [name, signatures] : signatures_) text += record_line("file", name, signatures);
  const fs::path draft = folder_ / (record_name + draft_suffix_);
  write_bytes(draft, text);
  sync_to_disk(draft);
  rename(draft, folder_ / record_name);
}

FileClaim::FileClaim(fs::path path)
    : path_(std::move(path)), draft_suffix_(append_entries(path_.parent_path(), "")) {}

fs::path FileClaim::draft() const { return fs::path(path_) += draft_suffix_; }

std::vector<Signature> FileClaim::require_replaceable() const {
  if (!exists(symlink_status(path_))) return {};
  std::unique_lock lock(record_mutex);
  const WrittenFiles record(path_.parent_path());
  record.compact();
  lock.unlock();
  std::vector<Signature> signatures = record.matching_signatures(path_.filename());
  if (!signatures.empty()) return signatures;
  throw OutputError(fmt::format(
      "{}: cannot write: the file there is not as Roil wrote it; move it away", path_.string()));
}

void FileClaim::record_replacement(const fs::path& next) const {
  const Signature incoming = signature_of(next);
  std::vector<Signature> signatures = require_replaceable();
  signatures.push_back(incoming);
  append_entries(path_.parent_path(), record_line("file", path_.filename(), signatures));
}

void FileClaim::record_growth(std::string_view opening, std::int64_t offset,
                              std::string_view bytes) const {
  std::vector<Signature> signatures = require_replaceable();
  signatures.push_back(
      {crc_of(opening.substr(0, opening_size)), offset, std::ssize(bytes), crc_of(bytes)});
  append_entries(path_.parent_path(), record_line("file", path_.filename(), signatures));
}

void FileClaim::record_as_it_is() const {
  append_entries(path_.parent_path(), record_line("file", path_.filename(), {signature_of(path_)}));
}

void FileClaim::sync() const { sync_to_disk(path_.parent_path() / WrittenFiles::record_name); }

void record_existing(const fs::path& folder, const std::vector<fs::path>& files,
                     const std::set<fs::path>& subfolders) {
  std::string entries;
  for (const fs::path& name : subfolders) entries += record_line("folder", name);
  for (const fs::path& name : files) {
    if (name.has_parent_path()) {
      FileClaim(folder / name).record_as_it_is();
    } else {
      entries += record_line("file", name, {signature_of(folder / name)});
    }
  }
  append_entries(folder, entries);
}

void remove_written(const fs::path& path) {
  if (WrittenFiles(path.parent_path()).origin(path.filename()) == Origin::roil) remove(path);
}

}  // namespace roil
