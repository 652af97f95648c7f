#include "roil/io/formats/lammps/data_atoms.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "roil/io/formats/common/read_options.hpp"
#include "roil/io/formats/common/unit_cell.hpp"
#include "roil/io/formats/lammps/unit_scales.hpp"
#include "roil/io/text/records.hpp"

namespace roil::lammps {
namespace {

bool is_integer(double value) { return value == std::rint(value); }

/// In the column where the styles `charge` and `full` have a charge, `dpd` has a temperature and
/// `sphere` a density. Those are always positive, so a column of positive numbers is ambiguous.
void refuse_ambiguous_charges(const Section& atoms, const std::string& style, std::size_t column) {
  if (std::ranges::any_of(atoms.rows, [&](const Record& row) { return row.real(column) <= 0; }))
    return;
  atoms.heading.fail(
      fmt::format("these columns fit several atom styles; if column {} has charges, add 'lammps: "
                  "{{atom_style: {}}}' to 'system'",
                  column + 1, style));
}

/// With six columns, the position follows either an id, a type and a charge, or an id, a molecule
/// and a type.
std::string style_of_six_columns(const DataFile& file, const Section& atoms) {
  if (file.type_counts[bond_kind] > 0) return "molecular";
  const auto holds_types = [&](std::size_t column) {
    return std::all_of(atoms.rows.begin(), atoms.rows.end(), [&](const Record& row) {
      if (!looks_numeric(row[column])) return true;
      const double value = row.real(column);
      return is_integer(value) && value >= 1 && value <= file.type_counts[atom_kind];
    });
  };
  if (!holds_types(2)) return "charge";
  if (!holds_types(1)) return "molecular";
  atoms.heading.fail(
      "these columns fit both 'charge' and 'molecular'; add 'lammps: {atom_style: NAME}' to "
      "'system'");
}

std::string atom_style(const DataFile& file, const Section& atoms, const ReadOptions& options) {
  if (!options.lammps.atom_style.empty()) return base_style(options.lammps.atom_style);
  const std::vector<std::string> known{"atomic",   "charge",   "bond",   "angle",     "molecular",
                                       "full",     "sphere",   "dipole", "ellipsoid", "hybrid",
                                       "spin",     "body",     "line",   "tri",       "peri",
                                       "electron", "template", "sph",    "dpd"};
  // Any other comment is just a comment.
  if (std::count(known.begin(), known.end(), atoms.style()) > 0) return atoms.style();
  const std::size_t columns = atoms.rows.front().size();
  if (columns == 5 || columns == 8) return "atomic";
  if (columns < 5 || columns > 10) {
    atoms.rows.front().fail(fmt::format("no atom style that Roil reads has {} columns", columns));
  }
  std::string style = columns % 3 == 0 ? style_of_six_columns(file, atoms) : "full";
  if (file.type_counts[bond_kind] == 0 && style != "molecular" && !options.keeps_first_reading) {
    refuse_ambiguous_charges(atoms, style, style == "full" ? 3 : 2);
  }
  return style;
}

}  // namespace

DataAtoms::DataAtoms(const DataFile& file, const ReadOptions& options) {
  const Section& section = *file.find("Atoms");
  const std::string style = atom_style(file, section, options);
  has_charges = style == "charge" || style == "full";
  has_molecules = style == "bond" || style == "angle" || style == "molecular" || style == "full";
  if (!has_charges && !has_molecules && style != "atomic") {
    section.heading.fail(fmt::format(
        "Roil reads the atom styles atomic, charge, bond, angle, molecular and full, but not '{}'",
        style));
  }
  const std::size_t type_column = has_molecules ? 2 : 1, x = type_column + (has_charges ? 2 : 1);

  std::vector<std::pair<int, const Record*>> rows;
  for (const Record& row : section.rows) rows.emplace_back(row.integer(0), &row);
  std::sort(rows.begin(), rows.end());
  const UnitScales scales(file.units);
  for (const auto& [id, row] : rows) {
    if (row->size() != x + 3 && row->size() != x + 6) {
      row->fail(fmt::format("the atom style '{}' has {} columns, or {} with image flags, not {}",
                            style, x + 3, x + 6, row->size()));
    }
    if (!ids.empty() && ids.back() == id) row->fail(fmt::format("two atoms have the id {}", id));
    ids.push_back(id);
    types.push_back(file.type(atom_kind, *row, type_column));
    molecules.push_back(has_molecules ? row->integer(1) : 0);
    charges.push_back(has_charges ? row->real(type_column + 1) : 0);
    Vec3d position = row->vector(x) - file.origin;
    for (int axis = 0; axis < 3 && row->size() > x + 3; ++axis) {
      if (options.periodic[axis]) position += file.edges[axis] * row->integer(x + 3 + axis);
    }
    frame.positions.push_back(position * scales.length);
  }
  if (const Section* velocities = file.find("Velocities")) {
    frame.velocities.resize(ids.size());
    std::vector<bool> has_velocity(ids.size());
    for (const Record& row : velocities->rows) {
      if (row.size() > 4) row.fail("expected an id and a velocity; Roil's atoms have no spin");
      const int atom = index(row, 0);
      if (has_velocity[atom]) row.fail("this atom has a velocity already");
      has_velocity[atom] = true;
      frame.velocities[atom] = row.vector(1) * scales.velocity;
    }
  }
  std::array<Vec3d, 3> edges = file.edges;
  for (Vec3d& edge : edges) edge *= scales.length;
  is_rotated = set_box(file.box_location, edges, options.periodic, frame);
}

int DataAtoms::index(const Record& row, std::size_t column) const {
  const int id = row.integer(column);
  const auto found = std::lower_bound(ids.begin(), ids.end(), id);
  if (found == ids.end() || *found != id) row.fail(fmt::format("no atom has the id {}", id));
  return static_cast<int>(found - ids.begin());
}

}  // namespace roil::lammps
