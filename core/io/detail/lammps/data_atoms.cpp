#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "roil/io/detail/lammps/data_file.hpp"

namespace roil::lammps {
namespace {

bool is_whole(double value) { return value == std::rint(value); }

/// Six columns are an id, a type and a charge, or else an id, a molecule and a type.
std::string style_of_six(const DataFile& file, const Section& atoms) {
  if (file.type_counts[bond_kind] > 0) return "molecular";
  const auto holds_types = [&](std::size_t column) {
    return std::all_of(atoms.rows.begin(), atoms.rows.end(), [&](const Record& row) {
      if (!looks_numeric(row[column])) return true;
      const double value = row.real(column);
      return is_whole(value) && value >= 1 && value <= file.type_counts[atom_kind];
    });
  };
  if (!holds_types(2)) return "charge";
  if (!holds_types(1)) return "molecular";
  atoms.heading.fail("these columns fit both 'charge' and 'molecular'; state the atom style");
}

std::string atom_style(const DataFile& file, const Section& atoms, const std::string& given) {
  if (!given.empty()) return given;
  const std::vector<std::string> known{"atomic",   "charge",   "bond",   "angle",     "molecular",
                                       "full",     "sphere",   "dipole", "ellipsoid", "hybrid",
                                       "spin",     "body",     "line",   "tri",       "peri",
                                       "electron", "template", "sph",    "dpd"};
  // Any other comment is just a comment.
  if (std::count(known.begin(), known.end(), atoms.style()) > 0) return atoms.style();
  const std::size_t columns = atoms.rows.front().size();
  if (columns == 5 || columns == 8) return "atomic";
  if (columns == 6 || columns == 9) return style_of_six(file, atoms);
  if (columns == 7 || columns == 10) return "full";
  atoms.rows.front().fail(fmt::format("no atom style that Roil reads has {} columns", columns));
}

}  // namespace

DataAtoms::DataAtoms(const DataFile& file, const ReadOptions& options) {
  const Section& section = *file.find("Atoms");
  const std::string style = atom_style(file, section, options.lammps.atom_style);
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
  const Scales scales(file.units);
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
    for (const Record& row : velocities->rows) {
      frame.velocities[index(row, 0)] = row.vector(1) * scales.velocity;
    }
  }
  std::array<Vec3d, 3> edges = file.edges;
  for (Vec3d& edge : edges) edge *= scales.length;
  turned = set_box(file.box_place, edges, options.periodic, frame);
}

int DataAtoms::index(const Record& row, std::size_t column) const {
  const int id = row.integer(column);
  const auto found = std::lower_bound(ids.begin(), ids.end(), id);
  if (found == ids.end() || *found != id) row.fail(fmt::format("no atom has the id {}", id));
  return static_cast<int>(found - ids.begin());
}

CoordinateFile read_data_coordinates(const std::filesystem::path& path,
                                     const ReadOptions& options) {
  return {DataAtoms(DataFile(path, options.units), options).frame};
}

}  // namespace roil::lammps
