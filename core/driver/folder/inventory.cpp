#include "roil/driver/folder/inventory.hpp"

#include <algorithm>

namespace roil::driver {

namespace fs = std::filesystem;

const WrittenFiles& Inventory::record_of(const fs::path& subfolder) const {
  return records_.try_emplace(subfolder, folder_ / subfolder).first->second;
}

bool Inventory::lists(const fs::path& name) const {
  return adopted_.contains(name) || record_of(name.parent_path()).lists(name.filename());
}

Origin Inventory::origin(const fs::path& name) const {
  if (adopted_.contains(name)) return Origin::roil;
  return record_of(name.parent_path()).origin(name.filename());
}

std::vector<fs::path> Inventory::listed() const {
  std::vector<fs::path> names(adopted_.begin(), adopted_.end());
  for (const fs::path& path : record_of({}).files()) {
    if (exists(path)) names.push_back(path.lexically_relative(folder_));
  }
  return names;
}

std::vector<fs::path> Inventory::find(const fs::path& pattern) const {
  if (pattern.stem() != "#") {
    std::error_code no_folder;
    if (exists(symlink_status(folder_ / pattern, no_folder))) return {pattern};
    return {};
  }
  std::vector<fs::path> names;
  std::error_code no_folder;
  for (const auto& entry : fs::directory_iterator(folder_ / pattern.parent_path(), no_folder)) {
    const fs::path name = entry.path().filename();
    if (name.extension() == pattern.extension() &&
        name.stem().string().find_first_not_of("0123456789") == std::string::npos) {
      names.push_back(pattern.parent_path() / name);
    }
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace roil::driver
