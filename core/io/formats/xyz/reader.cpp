#include "roil/io/formats/xyz/reader.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <initializer_list>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "roil/io/formats/common/file_contents.hpp"
#include "roil/io/formats/common/read_options.hpp"
#include "roil/io/formats/common/units.hpp"
#include "roil/io/formats/xyz/header.hpp"
#include "roil/io/formats/xyz/writer.hpp"
#include "roil/io/text/records.hpp"
#include "roil/model/molecules/builders/atomic_topology.hpp"
#include "roil/model/molecules/elements.hpp"

namespace roil::xyz {
namespace {

/// The first frame of a file.
class XyzFile {
  // These are declared before `header`, which is initialised from them.
  TextFile file_;
  std::size_t count_;

 public:
  XyzFile(const std::filesystem::path& path, const ReadOptions& options)
      : file_(path),
        count_(file_.record("the number of atoms").count(0)),
        header(file_, file_.line("its second line")),
        stated_unit_(options.keeps_first_reading ? "A/ps" : options.velocity_unit),
        is_reduced_(options.units.is_reduced()),
        length_unit_(is_reduced_ ? 1 : angstrom) {
    read_rows();
    read_atoms();
    if (options.keeps_first_reading) {
      read_charges(header.column({"initial_charges", "charge"}, {1}));
    } else {
      read_charges(nonzero_column({"initial_charges", "charge", "charges", "q"}, 1));
      read_move_mask();
    }
    read_velocities();
    if (!header.setting("lattice").empty()) refuse_fractions();
    is_rotated = header.read_cell(length_unit_, coordinates);
  }

  /// The atoms' indices in the order of the `id` column, or in the file's order if there is none.
  std::vector<int> order_of_ids() const {
    std::vector<int> order(count_), ids;
    std::iota(order.begin(), order.end(), 0);
    const Header::Column* id = header.column({"id"}, {1});
    if (!id) return order;
    ids.reserve(count_);
    for (const Record& row : rows_) ids.push_back(row.integer(id->first));
    std::stable_sort(order.begin(), order.end(), [&](int i, int j) { return ids[i] < ids[j]; });
    return order;
  }

  Header header;
  CoordinateFile coordinates;
  std::vector<std::string> species;
  std::vector<double> masses, charges;  ///< Zero where the file has none.
  bool is_rotated = false;

 private:
  void read_rows() {
    if (count_ == 0) TextLocation{file_.name(), 1}.fail("there are no atoms");
    const std::size_t width = header.width();
    const bool is_plain = header.setting("properties").empty();
    while (rows_.size() < count_) {
      const Record& row = rows_.emplace_back(
          file_.split(file_.line(fmt::format("atom {} of {}", rows_.size() + 1, count_))));
      if (row.size() < width || (row.size() > width && !is_plain)) {
        row.fail(fmt::format("expected {} columns, but found {}", width, row.size()));
      }
    }
    const auto next = file_.next_record();
    if (next && (*next)[0] == "VEC1")
      next->fail(
          "Roil can't read a cell as VEC lines; give it as Lattice=\"...\" on the second line");
    if (next && next->size() >= width) {
      next->fail(fmt::format("more atoms follow the {} that the first line counts", count_));
    }
  }

  void read_atoms() {
    const Header::Column* kind =
        header.column({"species", "element", "z", "numbers", "type", "atom_types"}, {1});
    const Header::Column* position = header.column({"pos", "positions"}, {3});
    if (!kind || !position) header.location().fail("'Properties' must have 'species' and 'pos'");
    const bool is_atomic_number = kind->name == "z" || kind->name == "numbers";
    const Header::Column* mass = header.column({"masses", "mass"}, {1});
    for (const Record& row : rows_) {
      species.emplace_back(
          is_atomic_number ? element_symbol(row.index(kind->first, element::last, "element") + 1)
                           : row[kind->first]);
      coordinates.frame.positions.push_back(row.vector(position->first) * length_unit_);
      masses.push_back(mass ? row.real(mass->first) : 0);
      if (mass && masses.back() <= 0) row.fail("a mass must be positive");
    }
    // QUIP writes its `mass` in eV fs^2/A^2.
    constexpr double quip_per_amu = 103.6427;
    if (mass && !is_reduced_ &&
        std::abs(masses[0] / quip_per_amu - element_mass_of(0)) < 0.01 * element_mass_of(0)) {
      for (double& each : masses) each /= quip_per_amu;
    }
  }

  double element_mass_of(std::size_t atom) const {
    return element_mass(element_from_symbol(species[atom]));
  }
  double mass_of(std::size_t atom) const {
    return masses[atom] > 0 ? masses[atom] : element_mass_of(atom);
  }

  /// The first of these columns that isn't all zeros, or null. ASE writes its own columns even when
  /// they are zero, beside those that it has read from another program's file.
  const Header::Column* nonzero_column(std::initializer_list<const char*> names,
                                       std::size_t size) const {
    for (const char* name : names) {
      const Header::Column* column = header.column({name}, {size});
      for (std::size_t k = 0; column && k < count_ * size; ++k) {
        if (rows_[k / size].real(column->first + k % size) != 0) return column;
      }
    }
    return nullptr;
  }

  void read_charges(const Header::Column* charge) {
    for (const Record& row : rows_) charges.push_back(charge ? row.real(charge->first) : 0);
  }

  void read_velocities() {
    const Header::Column* column =
        nonzero_column({"momenta", "velo", "vel", "velocities", "velocity"}, 3);
    if (!column) return;
    std::vector<Vec3d>& velocities = coordinates.frame.velocities;
    for (const Record& row : rows_) velocities.push_back(row.vector(column->first));
    if (column->name == "momenta") {
      for (std::size_t i = 0; i < count_; ++i) {
        if (mass_of(i) == 0) rows_[i].fail("a momentum needs a mass or an element");
        velocities[i] = velocities[i] / mass_of(i);
      }
    }
    const double unit = is_reduced_ ? 1 : velocity_unit(column->name);
    for (Vec3d& velocity : velocities) velocity *= unit;
  }

  /// The unit of a column of velocities, in nm/ps.
  double velocity_unit(const std::string& column) const {
    constexpr double per_picosecond = 0.1, per_femtosecond = 100;
    // ASE's unit is the square root of eV/amu.
    if (column == "momenta") return 1 / std::sqrt(UnitSystem("metal").scale(Quantity::energy));
    if (header.setting(velocity_unit_key) == velocity_unit_name) return per_femtosecond;
    if (!stated_unit_.empty()) return stated_unit_ == "A/fs" ? per_femtosecond : per_picosecond;
    if (column == "velocities" || column == "velocity") return per_picosecond;
    // QUIP and GPUMD write A/fs. OVITO and LAMMPS pass on the A/ps of a run in metal units, which
    // read as A/fs would multiply the temperature by a million.
    double twice_kinetic = 0;
    for (std::size_t i = 0; i < count_; ++i) {
      twice_kinetic += std::max(mass_of(i), 1.0) *
                       norm_squared(coordinates.frame.velocities[i] * per_femtosecond);
    }
    const double temperature = twice_kinetic / (3 * count_ * Topology().boltzmann);
    if (temperature < 1e6) return per_femtosecond;
    header.location().fail(
        fmt::format("in A/fs, the usual unit of '{}', these velocities make {:.2g} K; add "
                    "'velocity_unit: A/ps' to 'system', or 'velocity_unit: A/fs' if that is meant",
                    column, temperature));
  }

  /// ASE writes its FixAtoms as one flag for each atom, and FixCartesian as three.
  void read_move_mask() {
    const Header::Column* mask = header.column({"move_mask"}, {1, 3});
    for (std::size_t i = 0; mask && i < count_; ++i) {
      const Record& row = rows_[i];
      const bool moves = read_logical(row, row[mask->first]);
      for (std::size_t k = 1; k < mask->size; ++k) {
        if (read_logical(row, row[mask->first + k]) == moves) continue;
        row.fail(
            "'move_mask' fixes this atom along some axes only, and Roil freezes an atom along all "
            "or none");
      }
      if (!moves) coordinates.fixed.push_back(static_cast<int>(i));
    }
  }

  /// More than a few atoms within one cubic ångström must have fractional coordinates.
  void refuse_fractions() const {
    const std::vector<Vec3d>& positions = coordinates.frame.positions;
    const auto is_fraction = [&](Vec3d r) {
      return std::max({std::abs(r.x), std::abs(r.y), std::abs(r.z)}) < 1.05 * length_unit_;
    };
    if (!is_reduced_ && positions.size() > 5 &&
        std::all_of(positions.begin(), positions.end(), is_fraction)) {
      header.location().fail(
          "all coordinates are below 1; they must be Cartesian, not fractions of the cell");
    }
  }

  std::string stated_unit_;
  bool is_reduced_;
  double length_unit_;
  std::vector<Record> rows_;
};

}  // namespace

CoordinateFile read_frame(const std::filesystem::path& path, const ReadOptions& options) {
  const XyzFile file(path, options);
  const CoordinateFile& read = file.coordinates;
  if (!options.lammps.source) return read;
  // A data file's atoms are in the order of their ids, while OVITO keeps that of a LAMMPS dump.
  CoordinateFile sorted{{.box = read.frame.box}, read.periodic};
  for (const int atom : file.order_of_ids()) {
    if (std::binary_search(read.fixed.begin(), read.fixed.end(), atom)) {
      sorted.fixed.push_back(static_cast<int>(sorted.frame.positions.size()));
    }
    sorted.frame.positions.push_back(read.frame.positions[atom]);
    if (!read.frame.velocities.empty())
      sorted.frame.velocities.push_back(read.frame.velocities[atom]);
  }
  return sorted;
}

TopologyFile read_system(const std::filesystem::path& path, const ReadOptions& options) {
  XyzFile file(path, options);
  const auto location_of = [&](std::size_t atom) {
    return TextLocation{file.header.location().file, file.header.location().line + 1 + atom};
  };
  std::vector<std::string> names = options.elements;
  std::vector<int> types;
  for (const std::string& name : file.species) {
    std::size_t type = std::find(names.begin(), names.end(), name) - names.begin();
    if (type == names.size() && options.elements.empty()) names.push_back(name);
    // LAMMPS writes the numbers of its types where it knows no elements.
    if (type == names.size() && looks_numeric(name))
      type = location_of(types.size()).integer(name) - 1;
    if (type >= names.size()) {
      location_of(types.size()).fail(fmt::format("'{}' is not among the deck's elements", name));
    }
    location_of(types.size()).require_at_most(names.size(), limits::atom_types, "species");
    types.push_back(static_cast<int>(type));
  }
  std::vector<Atom> type_atoms;
  type_atoms.reserve(names.size());
  for (const std::string& name : names) type_atoms.push_back(atom_of_type(name, name, 0, options));

  TopologyFile result{FileFormat::xyz, atomic_topology(type_atoms, types)};
  Topology& topology = result.topology;
  for (std::size_t i = 0; i < types.size(); ++i) {
    Atom& atom = topology.atoms[i];
    atom.charge = file.charges[i];
    if (file.masses[i] > 0 && !options.masses.contains(atom.name)) atom.mass = file.masses[i];
    if (atom.mass == 0 && options.units.is_reduced()) atom.mass = 1;
    if (atom.mass == 0) {
      location_of(i).fail(
          fmt::format("'{}' is no element, so the deck must give its mass", atom.name));
    }
  }
  for (const int atom : file.coordinates.fixed) topology.atoms[atom].is_fixed = true;
  if (options.units.is_reduced()) topology.boltzmann = topology.coulomb_constant = 1;
  topology.built_in_box = file.coordinates.frame.box.has_value();
  if (file.is_rotated) {
    result.notes.push_back(file.header.location().text() +
                           ": the system is turned so that its first edge is along x");
  }
  result.coordinates = {FileFormat::xyz, std::move(file.coordinates.frame),
                        file.coordinates.periodic};
  return result;
}

}  // namespace roil::xyz
