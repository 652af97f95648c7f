// GROMACS's index files: named groups of atom numbers.

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "roil/io/formats/gromacs/gromacs.hpp"
#include "roil/io/text/records.hpp"

namespace roil::gromacs {

void read_ndx(const std::filesystem::path& path, Topology& topology) {
  TextFile file(path);
  std::vector<int>* group = nullptr;
  std::vector<int> shadowed;
  while (const auto line = file.next_record(';')) {
    if ((*line)[0].starts_with('[')) {
      const std::string text = line->joined();
      std::string name(trim(std::string_view(text).substr(1, text.size() - 2)));
      if (!text.ends_with(']') || name.empty()) line->fail("expected a name such as [ Protein ]");
      // These characters would end the name in a selection. Of two groups with one name, the first
      // counts.
      std::replace_if(
          name.begin(), name.end(),
          [](char c) { return c == ' ' || c == ',' || c == '(' || c == ')'; }, '_');
      group = topology.groups.contains(name) ? &shadowed : &topology.groups[name];
      continue;
    }
    if (!group) line->fail("expected the name of a group, such as [ Protein ]");
    for (std::size_t k = 0; k < line->size(); ++k) {
      group->push_back(line->index(k, topology.atoms.size(), "atom"));
    }
  }
  if (!group) file.fail_for_end("its first group");
  for (auto& [name, atoms] : topology.groups) {
    std::sort(atoms.begin(), atoms.end());
    atoms.erase(std::unique(atoms.begin(), atoms.end()), atoms.end());
  }
}

}  // namespace roil::gromacs
