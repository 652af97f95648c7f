#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

// Roil replaces and deletes only what it wrote. So each folder that it writes into has a record of
// those files, with checksums, since a name alone can't tell whether a user has put another file in
// their place. An entry is added before its file appears, so the record holds after a kill.
namespace roil {

enum class Origin {
  absent,
  roil,
  edited,  ///< Roil wrote a file of this name that began in the same way, and it has changed since.
  user
};

/// One folder's record, as it was when this was made.
class WrittenFiles {
 public:
  static constexpr const char* record_name = ".roil-files";

  /// The checksum of a file, or of a stretch that stays the same while the file grows.
  struct Mark {
    static constexpr std::int64_t whole = -1;

    std::uint64_t opening = 0;  ///< The checksum of its first few bytes.
    std::int64_t offset = whole, length = 0;
    std::uint64_t checksum = 0;

    bool operator==(const Mark&) const = default;
  };

  /// Throws InputError if a user's file has the record's name.
  explicit WrittenFiles(std::filesystem::path folder);

  /// Whether the folder has a record at all.
  bool exists() const { return !token_.empty(); }
  bool lists(const std::string& name) const { return marks_.contains(name); }
  Origin origin(const std::string& name) const;

  /// The paths of all that it lists, here and in its subfolders, whether or not they are there.
  std::vector<std::filesystem::path> files() const;

  /// Removes the drafts that a kill has left, here and in the subfolders.
  void remove_drafts() const;
  /// Removes all files that are as Roil wrote them, the records, and the folders that this empties.
  void remove_all() const;

 private:
  friend class FileClaim;

  std::vector<Mark> matching_marks(const std::string& name) const;
  void compact() const;

  std::filesystem::path folder_;
  std::string token_;  ///< Drawn at random, so that no user's file has a draft's name.
  std::map<std::string, std::vector<Mark>> marks_;
  std::set<std::string> subfolders_;
  std::size_t entries_ = 0;
};

/// The right to write at one path. Every failure is an OutputError or a std::system_error.
class FileClaim {
 public:
  /// Makes the folder and its record if need be.
  explicit FileClaim(std::filesystem::path path);

  /// Where to make a file that will be renamed to the path.
  std::filesystem::path draft() const;

  /// Fails unless the path is free, or has a file as Roil wrote it. Otherwise that one and the
  /// file at `next`, which is about to be renamed to the path, are both recorded as Roil's.
  void record_replacement(const std::filesystem::path& next) const;
  /// Fails likewise. Otherwise the file may now change in any way that keeps `bytes` at `offset`.
  /// It starts with `opening`.
  void record_growth(std::string_view opening, std::int64_t offset, std::string_view bytes) const;
  /// The file is Roil's just as it is now.
  void record_as_it_is() const;

  /// Waits until the record is on the disk.
  void sync() const;

  /// So many bytes are a file's opening.
  static constexpr std::size_t opening_size = 8;

 private:
  std::vector<WrittenFiles::Mark> require_own() const;

  std::filesystem::path path_;
  std::string token_;
};

/// Records files, as they are now, and subfolders that will have records of their own. Both are
/// paths below `folder`. Its own record gains them in one step, and last.
void record_existing(const std::filesystem::path& folder,
                     const std::vector<std::filesystem::path>& files,
                     const std::set<std::filesystem::path>& subfolders);

/// Removes the file at `path` if it is as Roil wrote it.
void remove_written(const std::filesystem::path& path);

}  // namespace roil
