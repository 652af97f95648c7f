#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "roil/io/detail/formats.hpp"
#include "roil/model/detail/elements.hpp"
#include "roil/model/detail/lattice.hpp"
#include "roil/model/detail/spelling.hpp"

namespace roil::xyz {
namespace {

using Settings = std::map<std::string, std::string>;

/// The KEY=VALUE pairs of a comment line, with keys in lower case. A value may be in quotes or in
/// brackets.
Settings read_settings(const Place& place, std::string_view line) {
  Settings settings;
  for (auto equals = line.find('='); equals != std::string_view::npos; equals = line.find('=')) {
    const auto before = split_words(line.substr(0, equals));
    line = trim(line.substr(equals + 1));
    if (before.empty() || line.empty()) continue;
    const std::size_t opening = std::string_view("\"'{[").find(line[0]);
    std::size_t end = line.find_first_of(blanks);
    if (opening != std::string_view::npos) {
      end = line.starts_with("[[") ? line.find("]]") : line.find("\"'}]"[opening], 1);
      if (end == std::string_view::npos) place.fail("a quotation mark or bracket is never closed");
    }
    std::string value(line.substr(0, end));
    std::replace_if(
        value.begin(), value.end(),
        [](char c) { return std::string_view("\"'{[],").find(c) != std::string_view::npos; }, ' ');
    settings[lower_case(before.back())] = trim(value);
    line.remove_prefix(std::min(end, line.size()));
  }
  return settings;
}

/// The first frame of a file.
class XyzFile {
 public:
  XyzFile(const std::filesystem::path& path, const UnitSystem& units)
      : file_(path), is_reduced_(units.is_reduced()), length_(is_reduced_ ? 1 : 0.1) {
    const std::size_t count = file_.record("the number of atoms").count(0);
    if (count == 0) file_.place().fail("there are no atoms");
    const std::string_view comment = file_.line("its second line");
    header = file_.split(comment);
    settings_ = read_settings(header, comment);
    find_columns();
    for (std::size_t i = 0; i < count; ++i) {
      read_atom(file_.split(file_.line(fmt::format("atom {} of {}", i + 1, count))));
    }
    if (const auto next = file_.next_record(); next && next->size() >= width_) {
      next->fail(fmt::format("more atoms follow the {} that the first line counts", count));
    }
    read_box();
  }

  Record header;
  CoordinateFile coordinates;
  std::vector<std::string> species;
  std::vector<double> masses, charges;  ///< Zero where the file has none.
  bool turned = false;

 private:
  void find_columns() {
    std::string list =
        settings_.contains("properties") ? settings_["properties"] : "species:S:1:pos:R:3";
    std::replace(list.begin(), list.end(), ':', ' ');
    const Record parts = file_.split(list);
    if (parts.size() % 3 != 0) header.fail("'Properties' needs a name, a type and a size for each");
    for (std::size_t k = 0; k < parts.size(); k += 3) {
      columns_[lower_case(parts[k])] = width_;
      width_ += parts.count(k + 2);
    }
    if (!column({"pos"}) || !column({"species", "z", "type"})) {
      header.fail("'Properties' must have 'species' and 'pos'");
    }
  }

  std::optional<std::size_t> column(std::initializer_list<const char*> names) const {
    for (const char* name : names) {
      if (const auto found = columns_.find(name); found != columns_.end()) return found->second;
    }
    return std::nullopt;
  }

  void read_atom(const Record& row) {
    if (row.size() < width_ || (row.size() > width_ && settings_.contains("properties"))) {
      row.fail(fmt::format("expected {} columns, but found {}", width_, row.size()));
    }
    const std::size_t kind = *column({"species", "z", "type"});
    species.emplace_back(column({"z"}) == kind
                             ? element_symbol(row.index(kind, element::last, "element") + 1)
                             : row[kind]);
    const auto mass = column({"masses", "mass"}), charge = column({"initial_charges", "charge"});
    masses.push_back(mass ? row.real(*mass) : 0);
    if (mass && masses.back() <= 0) row.fail("a mass must be positive");
    charges.push_back(charge ? row.real(*charge) : 0);

    Frame& frame = coordinates.frame;
    frame.positions.push_back(row.vector(*column({"pos"})) * length_);
    // Each program has its own name and its own unit of time: ps, fs, and ASE's.
    if (const auto velocity = column({"velo", "velocities"})) {
      frame.velocities.push_back(row.vector(*velocity) * length_);
    } else if (const auto per_femtosecond = column({"vel"})) {
      frame.velocities.push_back(row.vector(*per_femtosecond) * (is_reduced_ ? 1 : 100));
    } else if (const auto momentum = column({"momenta"})) {
      const double inertia =
          mass ? masses.back() : element_mass(element_from_symbol(species.back()));
      if (inertia == 0) row.fail("a momentum needs a mass or an element");
      const double unit =
          is_reduced_ ? 1 : 1 / std::sqrt(UnitSystem("metal").scale(Quantity::energy));
      frame.velocities.push_back(row.vector(*momentum) * (unit / inertia));
    }
  }

  Record setting(const std::string& key, std::size_t count) const {
    Record values{header, split_words(settings_.at(key))};
    if (values.size() != count) header.fail(fmt::format("'{}' needs {} values", key, count));
    return values;
  }

  void read_box() {
    Frame& frame = coordinates.frame;
    if (header.size() > 0 && header[0] == "cell:") {  // As Lumol and chemfiles once wrote it.
      frame.box = box_from_cell(header, header.vector(1) * length_,
                                header.size() > 4 ? header.vector(4) : Vec3d{90, 90, 90});
    }
    if (!settings_.contains("lattice")) return;
    const Record edges = setting("lattice", 9);
    if (edges.reals(0) == std::vector<double>(9)) return;
    Periodic periodic = all_periodic;
    for (int axis = 0; axis < 3 && settings_.contains("pbc"); ++axis) {
      const std::string flag = lower_case(setting("pbc", 3)[axis]);
      periodic[axis] = flag == "t" || flag == "true" || flag == "1";
      if (!periodic[axis] && flag != "f" && flag != "false" && flag != "0") {
        header.fail("'pbc' needs T or F for each edge");
      }
      coordinates.periodic = periodic;
    }
    refuse_fractions();
    if (settings_.contains("origin")) {
      const Vec3d origin = setting("origin", 3).vector(0) * length_;
      for (Vec3d& position : frame.positions) position -= origin;
    }
    turned = set_box(
        header, {edges.vector(0) * length_, edges.vector(3) * length_, edges.vector(6) * length_},
        periodic, frame);
  }

  /// No cubic ångström holds more than a few atoms.
  void refuse_fractions() const {
    const std::vector<Vec3d>& positions = coordinates.frame.positions;
    const auto is_fraction = [&](Vec3d r) {
      return std::max({std::abs(r.x), std::abs(r.y), std::abs(r.z)}) < 1.05 * length_;
    };
    if (!is_reduced_ && positions.size() > 5 &&
        std::all_of(positions.begin(), positions.end(), is_fraction)) {
      header.fail("all coordinates are below 1; they must be Cartesian, not fractions of the cell");
    }
  }

  TextFile file_;
  bool is_reduced_;
  double length_;
  Settings settings_;
  std::map<std::string, std::size_t> columns_;
  std::size_t width_ = 0;
};

}  // namespace

CoordinateFile read_frame(const std::filesystem::path& path, const ReadOptions& options) {
  return XyzFile(path, options.units).coordinates;
}

TopologyFile read_system(const std::filesystem::path& path, const ReadOptions& options) {
  XyzFile file(path, options.units);
  const auto place_of = [&](std::size_t atom) {
    return Place{file.header.file, file.header.line + 1 + atom};
  };
  std::vector<std::string> names = options.elements;
  std::vector<int> types;
  for (const std::string& name : file.species) {
    std::size_t type = std::find(names.begin(), names.end(), name) - names.begin();
    if (type == names.size() && options.elements.empty()) names.push_back(name);
    // LAMMPS writes the numbers of its types where it knows no elements.
    if (type == names.size() && looks_numeric(name))
      type = place_of(types.size()).integer(name) - 1;
    if (type >= names.size()) {
      place_of(types.size()).fail(fmt::format("'{}' is not among the deck's elements", name));
    }
    place_of(types.size()).require_at_most(names.size(), limits::atom_types, "species");
    types.push_back(static_cast<int>(type));
  }
  std::vector<Atom> kinds;
  kinds.reserve(names.size());
  for (const std::string& name : names) kinds.push_back(atom_of_type(name, name, 0, options));

  TopologyFile result{FileFormat::xyz, atomic_topology(kinds, types)};
  Topology& topology = result.topology;
  for (std::size_t i = 0; i < types.size(); ++i) {
    Atom& atom = topology.atoms[i];
    atom.charge = file.charges[i];
    if (file.masses[i] > 0 && !options.masses.contains(atom.name)) atom.mass = file.masses[i];
    if (atom.mass == 0 && options.units.is_reduced()) atom.mass = 1;
    if (atom.mass == 0) {
      place_of(i).fail(
          fmt::format("'{}' is no element, so the deck must give its mass", atom.name));
    }
  }
  if (options.units.is_reduced()) topology.boltzmann = topology.coulomb_constant = 1;
  topology.built_in_box = file.coordinates.frame.box.has_value();
  if (file.turned) {
    result.notes.push_back(file.header.text() +
                           ": the system is turned so that its first edge is along x");
  }
  result.coordinates = {FileFormat::xyz, std::move(file.coordinates.frame),
                        file.coordinates.periodic};
  return result;
}

}  // namespace roil::xyz
