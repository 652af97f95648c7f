// Assembles a topology from the parts of a data file.

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "roil/io/formats/common/file_contents.hpp"
#include "roil/io/formats/common/read_options.hpp"
#include "roil/io/formats/lammps/bonded_terms.hpp"
#include "roil/io/formats/lammps/data.hpp"
#include "roil/io/formats/lammps/data_atoms.hpp"
#include "roil/io/formats/lammps/pair_coefficients.hpp"
#include "roil/io/formats/lammps/unit_scales.hpp"
#include "roil/io/text/records.hpp"
#include "roil/model/molecules/adjacency.hpp"
#include "roil/model/molecules/builders/assembly.hpp"
#include "roil/model/molecules/builders/atomic_topology.hpp"
#include "roil/model/molecules/elements.hpp"

namespace roil::lammps {
namespace {

class DataReader {
 public:
  DataReader(const std::filesystem::path& path, const ReadOptions& options)
      : options_(options),
        file_(path, options.units),
        atoms_(file_, options),
        scales_(file_.units),
        pair_style_(file_, options.lammps, options.keeps_first_reading),
        pairs_(file_, pair_style_, options.lammps) {}

  DataSystem read() && {
    if (file_.units.name() != options_.units.name()) {
      add_note(file_.start(),
               fmt::format("read in the '{}' units of its title", file_.units.name()));
    }
    if (atoms_.is_rotated)
      add_note(file_.box_location, "the system is turned so that its first edge is along x");
    const std::vector<Atom> type_atoms = read_types();
    read_atoms(type_atoms);
    read_pairs();
    set_constants();
    const auto weighted = read_bonded_terms(file_, atoms_, options_.lammps, topology());
    drop_inactive_charges();
    add_exclusions(weighted);
    finalize_topology(topology());
    if (!file_.units.is_reduced()) guess_elements(topology());
    if (!options_.keeps_first_reading) pair_style_.refuse_four_site_water(topology());
    auto source = std::make_shared<const DataSource>(file_, atoms_, type_atoms, options_.lammps);
    result_.coordinates = {FileFormat::lammps, std::move(atoms_.frame)};
    return {std::move(result_), std::move(source)};
  }

 private:
  Topology& topology() { return result_.topology; }
  int type_count() const { return static_cast<int>(file_.type_counts[atom_kind]); }

  void add_note(const TextLocation& location, std::string_view text) {
    result_.notes.push_back(fmt::format("{}: {}", location.text(), text));
  }

  std::vector<Atom> read_types() const {
    const std::vector<std::string>&elements = options_.elements, &labels = file_.labels[atom_kind];
    if (!elements.empty() && static_cast<int>(elements.size()) != type_count()) {
      file_.start().fail(fmt::format("there are {} atom types, but the deck lists {} elements",
                                     type_count(), elements.size()));
    }
    std::vector<double> masses(type_count());
    if (const Section* section = file_.find("Masses")) {
      for (const Record& row : section->rows) {
        double& mass = masses[file_.type(atom_kind, row, 0)];
        if (mass > 0) row.fail("this type has a mass already");
        mass = row.real(1);
        if (mass <= 0) row.fail("a mass must be positive");
      }
    }
    std::vector<Atom> type_atoms;
    for (int type = 0; type < type_count(); ++type) {
      const std::string element = elements.empty() ? "" : elements[type];
      const std::string name = !labels.empty()     ? labels[type]
                               : !elements.empty() ? element
                                                   : std::to_string(type + 1);
      type_atoms.push_back(atom_of_type(name, element, masses[type], options_));
    }
    return type_atoms;
  }

  void read_atoms(const std::vector<Atom>& type_atoms) {
    topology() = atomic_topology(type_atoms, atoms_.types);
    topology().built_in_box = true;
    std::vector<int> molecules = atoms_.molecules;
    std::sort(molecules.begin(), molecules.end());
    molecules.erase(std::unique(molecules.begin(), molecules.end()), molecules.end());
    if (atoms_.has_molecules) {
      topology().residue_names.assign(molecules.size(), "MOL");
      topology().residue_numbers = molecules;
    }
    for (std::size_t i = 0; i < atoms_.ids.size(); ++i) {
      Atom& atom = topology().atoms[i];
      atom.charge = atoms_.charges[i];
      atom.residue = static_cast<int>(
          std::lower_bound(molecules.begin(), molecules.end(), atoms_.molecules[i]) -
          molecules.begin());
      if (atom.mass > 0) continue;
      file_.start().fail(fmt::format(
          "atom type {} has no mass; give its element or its mass in the deck", atom.name));
    }
  }

  /// LAMMPS's Coulomb constants differ a little from the current values.
  void set_constants() {
    if (file_.units.is_reduced()) {
      topology().boltzmann = topology().coulomb_constant = 1;
      return;
    }
    // LAMMPS's force-switched CHARMM styles are used together, and bring CHARMM's constant with
    // them.
    const Section* dihedrals = file_.find("Dihedral Coeffs");
    const bool is_force_switched = pair_style_.is_force_switched() ||
                                   base_style(options_.lammps.dihedral.style) == "charmmfsw" ||
                                   (dihedrals && dihedrals->style() == "charmmfsw");
    const double real = is_force_switched ? 332.0716 : 332.06371;
    topology().coulomb_constant =
        (file_.units.name() == "real" ? real : 14.399645) * scales_.energy * scales_.length;
  }

  void read_pairs() {
    if (pairs_.empty()) return;
    std::vector<double> cutoffs;
    for (int i = 0; i < type_count(); ++i) {
      for (int j = 0; j < type_count(); ++j) {
        const PairCoefficients::Entry pair = pairs_.between(i, j);
        topology().lennard_jones[cutoffs.size()] = coefficients(pair.normal);
        cutoffs.push_back(pair.cutoff);
      }
    }
    if (*std::max_element(cutoffs.begin(), cutoffs.end()) > 0)
      result_.forces.pair_cutoffs = cutoffs;
    if (options_.lammps.replaces_pairs || !pair_style_.is_charmm()) return;
    result_.forces.family = pair_style_.is_force_switched()
                                ? ForceFieldFamily::charmm
                                : ForceFieldFamily::charmm_energy_switch;
  }

  /// In LAMMPS, charges exert forces only if the pair style has a Coulomb term.
  void drop_inactive_charges() {
    if (std::all_of(atoms_.charges.begin(), atoms_.charges.end(), [](double q) { return q == 0; }))
      return;
    if (pair_style_.computes_charges(options_.lammps)) return;
    for (Atom& atom : topology().atoms) atom.charge = 0;
    add_note(
        file_.find("Atoms")->heading,
        "the charges exert no force, as in LAMMPS with this potential; 'forces.electrostatics: "
        "{method: pme}' makes them act");
  }

  void add_exclusions(const std::vector<WeightedPair>& weighted) {
    const SpecialBonds& special = options_.lammps.special_bonds;
    apply_special_bonds(topology(), special);
    if (weighted.empty() || !options_.lammps.dihedral_weights) return;
    const TextLocation location = file_.find("Dihedrals")->heading;
    if (special.lennard_jones[2] != 0 || special.coulomb[2] != 0) {
      location.fail("these dihedrals have 1-4 weights, so those of 'special_bonds' must be zero");
    }
    if (pairs_.empty())
      location.fail("the 1-4 weights of these dihedrals need Lennard-Jones terms with one cutoff");
    const std::vector<AtomPair>& excluded = topology().exclusions;
    for (const auto& [ends, weight] : weighted) {
      if (!std::binary_search(excluded.begin(), excluded.end(), ends)) {
        location.fail(
            fmt::format("the atoms {} and {} end a dihedral, but no three bonds join them",
                        atoms_.ids[ends[0]], atoms_.ids[ends[1]]));
      }
      const Atom &first = topology().atoms[ends[0]], &last = topology().atoms[ends[1]];
      topology().scaled_pairs.push_back(
          {ends, weight * first.charge * last.charge,
           scaled(coefficients(pairs_.between(first.type, last.type).pair_14), weight)});
    }
  }

  const ReadOptions& options_;
  DataFile file_;
  DataAtoms atoms_;
  UnitScales scales_;
  PairStyle pair_style_;
  PairCoefficients pairs_;
  TopologyFile result_{FileFormat::lammps};
};

}  // namespace

DataSystem read_data_system(const std::filesystem::path& path, const ReadOptions& options) {
  return DataReader(path, options).read();
}

TopologyFile read_data(const std::filesystem::path& path, const ReadOptions& options) {
  return read_data_system(path, options).file;
}

CoordinateFile read_data_coordinates(const std::filesystem::path& path,
                                     const ReadOptions& options) {
  return {DataAtoms(DataFile(path, options.units), options).frame};
}

}  // namespace roil::lammps
