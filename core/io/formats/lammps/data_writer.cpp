// Writes a data file that LAMMPS can read.

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <fmt/core.h>

#include "roil/io/formats/common/read_options.hpp"
#include "roil/io/formats/lammps/data.hpp"
#include "roil/io/formats/lammps/unit_scales.hpp"
#include "roil/model/molecules/molecules.hpp"

namespace roil::lammps {
namespace {

/// The parts of a data file that are independent of the positions.
struct BondedSections {
  std::string header, coefficients, lists;
  std::vector<int> ids, molecules;
};

BondedSections repeat_source(const DataSource& source, int copies) {
  BondedSections bonded{.coefficients = source.coefficients};
  const int last_id = source.ids.back();
  const int last_molecule = source.molecules.empty() ? 0 : std::ranges::max(source.molecules);
  for (int copy = 0; copy < copies; ++copy) {
    for (const int id : source.ids) bonded.ids.push_back(id + copy * last_id);
    for (const int id : source.molecules) bonded.molecules.push_back(id + copy * last_molecule);
  }
  for (const DataSource::List& list : source.lists) {
    bonded.header += fmt::format("{0} {2}s\n{1} {2} types\n", list.terms.size() * copies,
                                 list.type_count, kind_names[list.kind]);
    if (list.terms.empty()) continue;
    bonded.lists += fmt::format("\n{}\n\n", list_name(list.kind));
    for (int copy = 0, number = 0; copy < copies; ++copy) {
      for (const DataSource::Term& term : list.terms) {
        bonded.lists += fmt::format("{} {}", ++number, term.type + 1);
        for (int k = 0; k < atoms_in_term[list.kind]; ++k) {
          bonded.lists += fmt::format(" {}", term.ids[k] + copy * last_id);
        }
        bonded.lists += '\n';
      }
    }
  }
  return bonded;
}

/// A generated system has one type of bond and one of angle, whose coefficients are in its deck.
BondedSections generated_sections(const Topology& topology) {
  BondedSections bonded;
  for (std::size_t i = 0; i < topology.atoms.size(); ++i) bonded.ids.push_back(i + 1);
  if (topology.connections.empty()) return bonded;
  bonded.molecules = Molecules(topology).of_atoms();
  for (int& molecule : bonded.molecules) ++molecule;
  const auto add_list = [&](Kind kind, const auto& terms) {
    if (terms.empty()) return;
    bonded.header += fmt::format("{0} {1}s\n1 {1} types\n", terms.size(), kind_names[kind]);
    bonded.lists += fmt::format("\n{}\n\n", list_name(kind));
    for (std::size_t n = 0; n < terms.size(); ++n) {
      bonded.lists += fmt::format("{} 1", n + 1);
      for (const int atom : terms[n]) bonded.lists += fmt::format(" {}", atom + 1);
      bonded.lists += '\n';
    }
  };
  std::vector<std::array<int, 3>> angles;
  topology.bonded.for_each_list([&]<class Term>([[maybe_unused]] const std::vector<Term>& terms) {
    if constexpr (std::tuple_size_v<decltype(Term::atoms)> == 3) {
      for (const Term& term : terms) angles.push_back(term.atoms);
    }
  });
  add_list(bond_kind, topology.connections);
  add_list(angle_kind, angles);
  return bonded;
}

class DataWriter {
 public:
  DataWriter(const Topology& topology, const Frame& frame, const ReadOptions& options)
      : topology_(topology),
        frame_(frame),
        periodic_(frame.box ? options.periodic : Periodic{}),
        units_(options.units.name() == "molecular" ? UnitSystem("real") : options.units),
        masses_(topology.type_count, 1) {
    has_charges_ = std::any_of(topology.atoms.begin(), topology.atoms.end(),
                               [](const Atom& atom) { return atom.charge != 0; });
    for (const Atom& atom : topology.atoms) masses_[atom.type] = atom.mass;
    if (options.lammps.source) {
      copy_source(*options.lammps.source);
    } else {
      bonded_ = generated_sections(topology);
    }
    fit_box();
  }

  std::string text() const {
    const UnitScales scales(units_);
    const auto in_file = [&](Vec3d r) { return r / scales.length; };
    std::string text =
        fmt::format("Written by Roil, units = {}\n\n{} atoms\n{} atom types\n{}\n", units_.name(),
                    topology_.atoms.size(), masses_.size(), bonded_.header);
    const Vec3d low = origin_ + in_file(corner_);
    const Vec3d high = low + in_file({box_.a.x, box_.b.y, box_.c.z});
    for (int axis = 0; axis < 3; ++axis) {
      text += fmt::format("{0} {1} {2}lo {2}hi\n", low[axis], high[axis], "xyz"[axis]);
    }
    if (const Vec3d tilt = in_file({box_.b.x, box_.c.x, box_.c.y}); tilt != Vec3d{}) {
      text += fmt::format("{} {} {} xy xz yz\n", tilt.x, tilt.y, tilt.z);
    }
    text += "\nMasses\n\n";
    for (std::size_t type = 0; type < masses_.size(); ++type) {
      text += fmt::format("{} {}\n", type + 1, masses_[type]);
    }
    text += fmt::format("{}\nAtoms # {}\n\n", bonded_.coefficients, style());
    for (std::size_t i = 0; i < topology_.atoms.size(); ++i) text += atom_line(i, scales);
    if (!frame_.velocities.empty()) text += "\nVelocities\n\n";
    for (std::size_t i = 0; i < frame_.velocities.size(); ++i) {
      const Vec3d v = frame_.velocities[i] / scales.velocity;
      text += fmt::format("{} {} {} {}\n", bonded_.ids[i], v.x, v.y, v.z);
    }
    return text + bonded_.lists;
  }

 private:
  void copy_source(const DataSource& source) {
    bonded_ = repeat_source(source, topology_.atoms.size() / source.ids.size());
    // Charges that exert no force in this run stay in the file.
    if (!has_charges_) inactive_charges_ = source.charges;
    has_charges_ = has_charges_ || !source.charges.empty();
    units_ = source.units;
    origin_ = source.origin;
    // The atoms' own masses may have been repartitioned. An EAM file replaces the source's.
    if (!topology_.manybody) masses_ = source.masses;
  }

  double charge(std::size_t atom) const {
    return inactive_charges_.empty() ? topology_.atoms[atom].charge
                                     : inactive_charges_[atom % inactive_charges_.size()];
  }

  /// LAMMPS loses atoms beyond a face that isn't periodic, so those faces move out to hold them.
  void fit_box() {
    const Box cell = frame_.box.value_or(Box{});
    Vec3d low{}, high{1, 1, 1};
    for (const Vec3d position : frame_.positions) {
      const Vec3d s = cell.fractional(position);
      for (int axis = 0; axis < 3; ++axis) {
        if (periodic_[axis]) continue;
        constexpr double margin = 1e-6;
        low[axis] = std::min(low[axis], s[axis] - margin);
        high[axis] = std::max(high[axis], s[axis] + margin);
      }
    }
    corner_ = cell.cartesian(low);
    box_ = {cell.a * (high.x - low.x), cell.b * (high.y - low.y), cell.c * (high.z - low.z)};
  }

  std::string_view style() const {
    if (bonded_.molecules.empty()) return has_charges_ ? "charge" : "atomic";
    return has_charges_ ? "full" : "molecular";
  }

  std::string atom_line(std::size_t i, const UnitScales& scales) const {
    std::string line = std::to_string(bonded_.ids[i]);
    if (!bonded_.molecules.empty()) line += fmt::format(" {}", bonded_.molecules[i]);
    line += fmt::format(" {}", topology_.atoms[i].type + 1);
    if (has_charges_) line += fmt::format(" {}", charge(i));
    const Vec3d s = box_.fractional(frame_.positions[i] - corner_);
    Vec3<int> image{};
    for (int axis = 0; axis < 3; ++axis) image[axis] = static_cast<int>(std::floor(s[axis]));
    const Vec3d r =
        origin_ + (frame_.positions[i] - box_.cartesian(image.as<double>())) / scales.length;
    return line + fmt::format(" {} {} {} {} {} {}\n", r.x, r.y, r.z, image.x, image.y, image.z);
  }

  const Topology& topology_;
  const Frame& frame_;
  Periodic periodic_;
  UnitSystem units_;
  std::vector<double> masses_, inactive_charges_;
  BondedSections bonded_;
  bool has_charges_ = false;
  Vec3d origin_{};  ///< The source file's origin, in its units.
  Vec3d corner_{};  ///< Where `fit_box` has moved the lower faces.
  Box box_;
};

}  // namespace

std::string data_text(const Topology& topology, const Frame& frame, const ReadOptions& options) {
  return DataWriter(topology, frame, options).text();
}

}  // namespace roil::lammps
