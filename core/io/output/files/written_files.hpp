#pragma once

// Roil replaces and deletes only files that it wrote. Each output folder has a record, a manifest
// of those files. It holds checksums, since a name alone can't tell whether a user has put another
// file in its place. An entry is added before its file appears, so the record is valid after a
// kill.

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace roil {

/// Who wrote the file at a path.
enum class Origin {
  absent,
  roil,
  edited,  ///< Roil wrote a file with this name and these first bytes, but it has changed since.
  user
};

/// A snapshot of one folder's record.
class WrittenFiles {
 public:
  static constexpr const char* record_name = ".roil-files";

  /// Identifies a file by a checksum: of the whole file, or of a range of bytes that stays the same
  /// while the file grows.
  struct Signature {
    static constexpr std::int64_t whole = -1;

    std::uint64_t opening = 0;  ///< The checksum of the file's first few bytes.
    std::int64_t offset = whole, length = 0;
    std::uint64_t checksum = 0;

    bool operator==(const Signature&) const = default;
  };

  /// Throws InputError if a user's file has the record's name.
  explicit WrittenFiles(std::filesystem::path folder);

  /// Whether the folder has a record at all.
  bool exists() const { return !draft_suffix_.empty(); }
  bool lists(const std::string& name) const { return signatures_.contains(name); }
  Origin origin(const std::string& name) const;

  /// The paths of all recorded files, here and in subfolders, whether or not they exist.
  std::vector<std::filesystem::path> files() const;

  /// Removes the temporary files that a kill has left, here and in subfolders.
  void remove_drafts() const;
  /// Removes all files that are as Roil wrote them, the records, and any subfolders that are then
  /// empty.
  void remove_all() const;

 private:
  /// Enters one path in its folder's record, before the file is written. Every failure is an
  /// OutputError or a std::system_error.
  friend class FileClaim;

  std::vector<Signature> matching_signatures(const std::string& name) const;
  void compact() const;

  std::filesystem::path folder_;
  /// Ends the names of temporary files. It is random, so that it matches no user's file.
  std::string draft_suffix_;
  std::map<std::string, std::vector<Signature>> signatures_;
  std::set<std::string> subfolders_;
  std::size_t entries_ = 0;
};

/// The right to write at one path. Every failure is an OutputError or a std::system_error.
class FileClaim {
 public:
  /// Creates the folder and its record if they are missing.
  explicit FileClaim(std::filesystem::path path);

  /// The path for a temporary file that will be renamed to the claimed path.
  std::filesystem::path draft() const;

  /// Records the file at `next`, which is about to be renamed to the claimed path, beside the
  /// present one. Throws if the path holds a file that is not as Roil wrote it.
  void record_replacement(const std::filesystem::path& next) const;
  /// Records a file that starts with `opening`, and may change in any way that keeps `bytes` at
  /// `offset`. Throws as `record_replacement` does.
  void record_growth(std::string_view opening, std::int64_t offset, std::string_view bytes) const;
  /// Records the file's present contents as Roil's, without any check.
  void record_as_it_is() const;

  /// Waits until the record is on the disk.
  void sync() const;

  /// The number of bytes that Signature::opening covers.
  static constexpr std::size_t opening_size = 8;

 private:
  std::vector<WrittenFiles::Signature> require_replaceable() const;

  std::filesystem::path path_;
  std::string draft_suffix_;
};

/// Records existing files as Roil's, and subfolders that will have records of their own. All paths
/// are relative to `folder`. The record of `folder` itself is written last, in one step.
void record_existing(const std::filesystem::path& folder,
                     const std::vector<std::filesystem::path>& files,
                     const std::set<std::filesystem::path>& subfolders);

/// Removes the file at `path` if it is as Roil wrote it.
void remove_written(const std::filesystem::path& path);

}  // namespace roil
