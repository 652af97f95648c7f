#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <vector>

#include "roil/io/output/files/written_files.hpp"

namespace roil::driver {

/// What an output folder holds, and who wrote it. It changes nothing on the disk. Names are paths
/// below the folder.
class Inventory {
 public:
  /// Throws InputError.
  explicit Inventory(std::filesystem::path folder) : folder_(std::move(folder)) { record_of({}); }

  bool has_record() const { return record_of({}).exists(); }

  /// Counts a file as Roil's although no record lists it.
  void adopt(const std::filesystem::path& name) { adopted_.insert(name); }
  void disown(const std::filesystem::path& name) { adopted_.erase(name); }
  const std::set<std::filesystem::path>& adopted() const { return adopted_; }

  /// Unlike `origin`, this doesn't read the file.
  bool lists(const std::filesystem::path& name) const;
  Origin origin(const std::filesystem::path& name) const;
  /// The files that exist and that a record lists.
  std::vector<std::filesystem::path> listed() const;

  /// The names in use that fit `pattern`, in which `#` stands for a number.
  std::vector<std::filesystem::path> find(const std::filesystem::path& pattern) const;

 private:
  const WrittenFiles& record_of(const std::filesystem::path& subfolder) const;

  std::filesystem::path folder_;
  std::set<std::filesystem::path> adopted_;
  mutable std::map<std::filesystem::path, WrittenFiles> records_;
};

}  // namespace roil::driver
