#include "roil/io/formats/lammps/data_source.hpp"

#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "roil/io/formats/common/lammps_options.hpp"
#include "roil/io/formats/lammps/data_atoms.hpp"
#include "roil/io/text/records.hpp"

namespace roil::lammps {
namespace {

std::string heading_text(const std::string& name, std::string_view comment) {
  return fmt::format("\n{}{}{}\n\n", name, comment.empty() ? "" : " # ", comment);
}

std::string copy_section(const DataFile& file, const std::string& name) {
  const Section* section = file.find(name);
  if (!section) return "";
  std::string text = heading_text(name, section->heading.comment);
  for (const Record& row : section->rows) text += row.joined() + '\n';
  return text;
}

/// The file's section, with the deck's style and coefficients in the place of its own.
std::string bonded_coefficients(const DataFile& file, Kind kind, const LammpsOptions::Term& given) {
  const std::string name = coefficients_name(kind);
  const Section* section = file.find(name);
  if (!section) return "";
  const std::string style = given.style.empty() ? section->style() : base_style(given.style);
  if (style.empty() || style == "zero" || style == "none") return copy_section(file, name);
  const bool is_hybrid = names_style(section->rows[0], 1);
  std::string text = heading_text(name, is_hybrid ? "hybrid" : style);
  for (const Record& row : section->rows) {
    const auto numbers = given.coefficients.find(file.type(kind, row, 0) + 1);
    text += numbers == given.coefficients.end()
                ? row.joined() + '\n'
                : fmt::format("{} {}{}\n", row[0], is_hybrid ? style + ' ' : "",
                              fmt::join(numbers->second, " "));
  }
  return text;
}

}  // namespace

DataSource::DataSource(const DataFile& file, const DataAtoms& atoms,
                       const std::vector<Atom>& type_atoms, const LammpsOptions& options)
    : units(file.units),
      origin(atoms.is_rotated ? Vec3d{} : file.origin),
      ids(atoms.ids),
      coefficients(copy_section(file, labels_name(atom_kind)) + copy_section(file, "Pair Coeffs") +
                   copy_section(file, "PairIJ Coeffs")) {
  if (atoms.has_molecules) molecules = atoms.molecules;
  if (atoms.has_charges) charges = atoms.charges;
  // LAMMPS wants a mass even for a type that no atom has.
  for (const Atom& atom : type_atoms) masses.push_back(atom.mass > 0 ? atom.mass : 1);
  for (const Kind kind : bonded_kinds) {
    if (file.type_counts[kind] == 0) continue;
    coefficients += copy_section(file, labels_name(kind)) +
                    bonded_coefficients(file, kind, options_for(kind, options));
    List& list = lists.emplace_back(List{kind, file.type_counts[kind]});
    if (file.counts[kind] == 0) continue;
    for (const Record& row : file.find(list_name(kind))->rows) {
      Term& term = list.terms.emplace_back(Term{file.type(kind, row, 1)});
      for (int k = 0; k < atoms_in_term[kind]; ++k) term.ids[k] = row.integer(k + 2);
    }
  }
}

}  // namespace roil::lammps
