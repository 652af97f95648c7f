#include "roil/io/formats/lammps/potentials/file_units.hpp"

#include <algorithm>
#include <string>

#include <fmt/core.h>

#include "roil/io/formats/lammps/unit_scales.hpp"
#include "roil/io/text/records.hpp"

namespace roil::lammps {
namespace {

/// The word after "UNITS:" on the first line that has any, or nothing.
std::string units_tag(const TextFile& file) {
  TextLines lines(file.text());
  while (const auto line = lines.next()) {
    const auto words = split_words(line->text);
    if (words.empty()) continue;
    const auto tag = std::find(words.begin(), words.end(), "UNITS:");
    return words.end() - tag < 2 ? "" : std::string(tag[1]);
  }
  return "";
}

}  // namespace

UnitScales tagged_scales(const TextFile& file, const UnitSystem& fallback) {
  const std::string tag = units_tag(file);
  if (tag.empty()) return UnitScales(fallback);
  if (fallback.is_reduced() ? tag != "lj" : tag != "metal" && tag != "real") {
    TextLocation{file.name(), 1}.fail(fmt::format("a file in '{}' units can't serve under '{}'",
                                                  printable(tag), fallback.name()));
  }
  return UnitScales(UnitSystem(tag));
}

UnitScales manybody_scales(const TextFile& file, const PotentialUnits& units) {
  const TextLocation start{file.name(), 1};
  const std::string tag = units_tag(file);
  if (!units.stated.empty()) return tagged_scales(file, UnitSystem(units.stated));
  // LAMMPS would take the numbers as kcal/mol, though most files are in eV.
  if (tag.empty() && units.system.name() == "real") {
    start.fail(
        "the file has no 'UNITS:' tag, so its energies may be in eV or in kcal/mol; add 'units: "
        "metal' or 'units: real' to 'forces.manybody'");
  }
  return tagged_scales(file, units.system.is_reduced() ? units.system : UnitSystem("metal"));
}

}  // namespace roil::lammps
