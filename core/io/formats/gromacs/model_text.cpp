#include "roil/io/formats/gromacs/model_text.hpp"

#include "roil/io/formats/gromacs/sections.hpp"

namespace roil::gromacs {

std::string text_without_restraints(const std::filesystem::path& path, const ReadOptions& options) {
  Preprocessor preprocessor(path, options);
  std::string text;
  for (const Section& section : split_sections(preprocessor)) {
    if (section.name == "position_restraints" || section.name == "dihedral_restraints") continue;
    const std::string start = section.name + (section.in_leap_order ? " reordered: " : ": ");
    for (const Record& line : section.lines) text += start + line.joined() + '\n';
  }
  return text;
}

}  // namespace roil::gromacs
