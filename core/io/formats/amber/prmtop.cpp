// Reads a prmtop's atoms and force field into a topology.

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <numeric>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "roil/io/formats/amber/amber.hpp"
#include "roil/io/formats/amber/chamber_terms.hpp"
#include "roil/io/formats/amber/extra_points.hpp"
#include "roil/io/formats/amber/index_section.hpp"
#include "roil/io/formats/amber/prmtop_file.hpp"
#include "roil/io/formats/amber/units.hpp"
#include "roil/io/formats/amber/unsupported_terms.hpp"
#include "roil/io/formats/common/atom_labels.hpp"
#include "roil/io/formats/common/file_contents.hpp"
#include "roil/io/formats/common/force_field_marks.hpp"
#include "roil/io/formats/common/units.hpp"
#include "roil/io/text/records.hpp"
#include "roil/model/molecules/adjacency.hpp"
#include "roil/model/molecules/builders/assembly.hpp"
#include "roil/model/molecules/elements.hpp"

namespace roil::amber {
namespace {

/// SCEE or SCNB: the number by which each type of torsion divides its 1-4 term. Files from before
/// Amber 11 lack these sections, and get the `usual` value.
class OneFourDivisors {
 public:
  OneFourDivisors(const Section* section, std::size_t count, double usual)
      : section_(section), values_(section ? section->reals(count) : std::vector(count, usual)) {}

  /// LEaP writes zero for impropers, so a value is checked only when a pair uses it.
  double operator[](int type) const {
    if (values_[type] <= 0) {
      section_->fail(type,
                     fmt::format("value {} divides a 1-4 term, so it must be positive", type + 1));
    }
    return values_[type];
  }

 private:
  const Section* section_;
  std::vector<double> values_;
};

class PrmtopReader {
 public:
  explicit PrmtopReader(const PrmtopFile& file) : file_(file), counts_(file) {}

  Topology read() && {
    topology_.built_in_box = counts_.periodic;
    TextLocation{file_.path(), file_["POINTERS"].line()}.require_at_most(
        counts_.types, limits::atom_types, "atom types");
    read_atoms();
    read_residues();
    topology_.type_count = static_cast<int>(counts_.types);
    topology_.lennard_jones = read_lennard_jones("LENNARD_JONES");
    if (const Section* c4 = file_.find("LENNARD_JONES_CCOEF"); c4 && !c4->is_all_zero())
      topology_.c4 = read_pair_table(*c4, 4);
    lennard_jones_14_ = file_.find("LENNARD_JONES_14_ACOEF")
                            ? read_lennard_jones("LENNARD_JONES_14")
                            : topology_.lennard_jones;
    read_bonds();
    read_angles();
    read_torsions();
    read_exclusions();
    check_unused_sections(file_, counts_);
    read_cmaps(file_, topology_);
    read_charmm_terms(file_, topology_);
    finalize_topology(topology_);
    guess_elements(topology_);
    read_extra_points(file_, topology_);
    if (!topology_.virtual_sites.empty()) finalize_topology(topology_);
    return std::move(topology_);
  }

 private:
  void read_atoms() {
    const auto names = file_["ATOM_NAME"].names(counts_.atoms);
    const auto charges = file_["CHARGE"].reals(counts_.atoms);
    const auto masses = file_["MASS"].reals(counts_.atoms);
    const IndexSection types(file_["ATOM_TYPE_INDEX"], counts_.atoms);
    const Section* numbers = file_.find("ATOMIC_NUMBER");
    const auto elements =
        numbers ? numbers->integers(counts_.atoms) : std::vector<int>(counts_.atoms);
    const double unit = file_.find("CTITLE") ? charmm_charge_unit : charge_unit;
    topology_.atoms.reserve(counts_.atoms);
    for (std::size_t i = 0; i < counts_.atoms; ++i) {
      if (masses[i] < 0) file_["MASS"].fail(i, fmt::format("atom {} has a negative mass", i + 1));
      // LEaP writes 0 or -1 for an atom type whose element it was never told.
      const bool known = elements[i] > 0 && elements[i] <= element::last && masses[i] > 0;
      topology_.atoms.push_back({.name = names[i],
                                 .mass = masses[i],
                                 .charge = charges[i] * unit,
                                 .type = types.index(i, counts_.types, "atom type"),
                                 .element = known ? elements[i] : element::none});
    }
    if (!file_.find("RADII") || !file_.find("SCREEN")) return;
    const auto radii = file_["RADII"].reals(counts_.atoms),
               screens = file_["SCREEN"].reals(counts_.atoms);
    for (std::size_t i = 0; i < counts_.atoms; ++i) {
      topology_.atoms[i].born_radius = radii[i] * angstrom;
      topology_.atoms[i].born_screen = screens[i];
    }
  }

  void read_residues() {
    topology_.residue_names = file_["RESIDUE_LABEL"].names(counts_.residues);
    const IndexSection starts(file_["RESIDUE_POINTER"], counts_.residues);
    if (starts[0] != 1) starts.fail(0, "the first residue must start at atom 1");
    int end = static_cast<int>(counts_.atoms);
    for (int residue = static_cast<int>(counts_.residues) - 1; residue >= 0; --residue) {
      const int start = starts.index(residue, counts_.atoms, "atom");
      if (start >= end) {
        starts.fail(residue, fmt::format("residue {} doesn't start before the next", residue + 1));
      }
      for (int atom = start; atom < end; ++atom) topology_.atoms[atom].residue = residue;
      end = start;
    }
    // ParmEd's `addPDB` writes these.
    if (const Section* numbers = file_.find("RESIDUE_NUMBER")) read_residue_numbers(*numbers);
    topology_.residue_chains = read_letters("RESIDUE_CHAINID");
    topology_.residue_insertions = read_letters("RESIDUE_ICODE");
  }

  /// Solvent that the PDB file lacked has the number zero, and is numbered on from the highest.
  /// Numbers past 9999 may overflow their columns; the section is then ignored, and residues count
  /// from 1.
  void read_residue_numbers(const Section& section) {
    if (section.size() != counts_.residues) return;
    std::vector<int>& numbers = topology_.residue_numbers = section.integers(counts_.residues);
    auto added = numbers.end();
    while (added != numbers.begin() && added[-1] == 0) --added;
    std::iota(added, numbers.end(), std::max(std::ranges::max(numbers), 0) + 1);
  }

  std::string read_letters(std::string_view name) const {
    const Section* section = file_.find(name);
    std::string letters;
    if (!section || section->size() == 0) return letters;
    for (const std::string& word : section->names(counts_.residues)) letters += single_letter(word);
    return letters;
  }

  /// The coefficients of r^-power, for each two types.
  std::vector<double> read_pair_table(const Section& section, int power) const {
    const std::size_t types = counts_.types, pair_types = types * (types + 1) / 2;
    const IndexSection table(file_["NONBONDED_PARM_INDEX"], types * types);
    const auto listed = section.reals(pair_types);
    std::vector<double> values(table.size());
    for (std::size_t position = 0; position < table.size(); ++position) {
      if (table[position] != table[position % types * types + position / types]) {
        table.fail(position, "the table is not symmetric");
      }
      // A negative entry points to a 10-12 term, and those are zero in any file that gets here.
      if (table[position] < 0) continue;
      values[position] =
          listed[table.index(position, pair_types, "pair type")] * kcal * std::pow(angstrom, power);
    }
    return values;
  }

  std::vector<LennardJones> read_lennard_jones(const std::string& name) const {
    const std::vector<double> c12 = read_pair_table(file_[name + "_ACOEF"], 12),
                              c6 = read_pair_table(file_[name + "_BCOEF"], 6);
    std::vector<LennardJones> pairs(c6.size());
    for (std::size_t k = 0; k < pairs.size(); ++k) pairs[k] = {c6[k], c12[k]};
    return pairs;
  }

  /// Calls `visit(atoms, type, flagged)` for each term in KIND_INC_HYDROGEN and
  /// KIND_WITHOUT_HYDROGEN. A term is flagged if one of its last two atoms has a minus sign.
  template <std::size_t size, class Visit>
  void for_each_term(const std::string& kind, std::array<std::size_t, 2> terms, std::size_t types,
                     Visit visit) const {
    for (const bool heavy : {false, true}) {
      const IndexSection list(file_[kind + (heavy ? "_WITHOUT_HYDROGEN" : "_INC_HYDROGEN")],
                              terms[heavy] * (size + 1));
      for (std::size_t position = 0; position < list.size(); position += size + 1) {
        const bool flagged = list[position + size - 2] < 0 || list[position + size - 1] < 0;
        visit(list.atoms<size>(position, counts_.atoms),
              list.index(position + size, types, "parameter set"), flagged);
      }
    }
  }

  // Amber's harmonic terms have no factor of one half.
  void read_bonds() {
    const auto k = file_["BOND_FORCE_CONSTANT"].reals(counts_.bond_types);
    const auto lengths = file_["BOND_EQUIL_VALUE"].reals(counts_.bond_types);
    for_each_term<2>("BONDS", counts_.bonds, k.size(), [&](AtomPair atoms, int type, bool) {
      topology_.bonded.add(HarmonicBond{atoms, 2 * k[type] * kcal / (angstrom * angstrom),
                                        lengths[type] * angstrom});
      topology_.connections.push_back(ordered(atoms[0], atoms[1]));
    });
  }

  void read_angles() {
    const auto k = file_["ANGLE_FORCE_CONSTANT"].reals(counts_.angle_types);
    const auto angles = file_["ANGLE_EQUIL_VALUE"].reals(counts_.angle_types);
    for_each_term<3>("ANGLES", counts_.angles, k.size(),
                     [&](std::array<int, 3> atoms, int type, bool) {
                       topology_.bonded.add(HarmonicAngle{atoms, 2 * k[type] * kcal, angles[type]});
                     });
  }

  void read_torsions() {
    const std::size_t types = counts_.torsion_types;
    const auto k = file_["DIHEDRAL_FORCE_CONSTANT"].reals(types);
    const auto periodicities = read_periodicities();
    const auto phases = file_["DIHEDRAL_PHASE"].reals(types);
    const OneFourDivisors coulomb(file_.find("SCEE_SCALE_FACTOR"), types, 1.2);
    const OneFourDivisors lennard_jones(file_.find("SCNB_SCALE_FACTOR"), types, 2.0);
    std::set<AtomPair> paired;
    // A flagged term has no 1-4 pair: it is an improper, or another torsion or a ring already joins
    // its ends.
    for_each_term<4>("DIHEDRALS", counts_.torsions, types,
                     [&](std::array<int, 4> atoms, int type, bool flagged) {
                       // A negative periodicity says that the next parameter set is a further term
                       // of this torsion.
                       for (;; ++type) {
                         if (k[type] != 0) {
                           topology_.bonded.add(PeriodicTorsion{
                               atoms, k[type] * kcal, std::abs(periodicities[type]), phases[type]});
                         }
                         if (periodicities[type] >= 0) break;
                       }
                       const AtomPair ends = ordered(atoms[0], atoms[3]);
                       if (!flagged && paired.insert(ends).second) {
                         add_scaled_pair(ends, 1 / coulomb[type], 1 / lennard_jones[type]);
                       }
                     });
  }

  std::vector<double> read_periodicities() const {
    const Section& section = file_["DIHEDRAL_PERIODICITY"];
    std::vector<double> periodicities = section.reals(counts_.torsion_types);
    for (std::size_t i = 0; i < periodicities.size(); ++i) {
      const double whole = std::round(periodicities[i]);
      if (std::abs(periodicities[i] - whole) > 1e-3) {
        section.fail(i, fmt::format("{} is not a whole number", periodicities[i]));
      }
      if (whole < 0 && i + 1 == periodicities.size()) {
        section.fail(i, "the last value is negative, which announces a further term");
      }
      periodicities[i] = whole;
    }
    return periodicities;
  }

  void add_scaled_pair(AtomPair atoms, double coulomb_scale, double lennard_jones_scale) {
    const Atom& first = topology_.atoms[atoms[0]];
    const Atom& second = topology_.atoms[atoms[1]];
    const LennardJones full = lennard_jones_14_[first.type * counts_.types + second.type];
    topology_.scaled_pairs.push_back(
        {atoms,
         first.charge * second.charge * coulomb_scale,
         {full.c6 * lennard_jones_scale, full.c12 * lennard_jones_scale}});
    topology_.exclusions.push_back(atoms);
  }

  void read_exclusions() {
    const IndexSection counts(file_["NUMBER_EXCLUDED_ATOMS"], counts_.atoms);
    const IndexSection partners(file_["EXCLUDED_ATOMS_LIST"], counts_.exclusions);
    std::size_t position = 0;
    for (int atom = 0; atom < static_cast<int>(counts.size()); ++atom) {
      if (counts[atom] < 0 || position + counts[atom] > partners.size()) {
        counts.fail(atom,
                    fmt::format("the counts overrun the {} entries of the list", partners.size()));
      }
      for (const std::size_t end = position + counts[atom]; position < end; ++position) {
        if (partners[position] == 0) continue;  // The entry of an atom that excludes nothing.
        const int partner = partners.index(position, counts_.atoms, "atom");
        if (partner != atom) topology_.exclusions.push_back(ordered(atom, partner));
      }
    }
    if (position != partners.size()) {
      counts.fail(counts.size(), fmt::format("the counts add up to {}, but the list has {} entries",
                                             position, partners.size()));
    }
  }

  const PrmtopFile& file_;
  Pointers counts_;
  Topology topology_;
  std::vector<LennardJones> lennard_jones_14_;
};

}  // namespace

Topology read_prmtop(const std::filesystem::path& path) { return read_system(path).topology; }

TopologyFile read_system(const std::filesystem::path& path) {
  const PrmtopFile file(path);
  refuse_unsupported_terms(file);
  TopologyFile result{FileFormat::amber, PrmtopReader(file).read()};
  // ParmEd writes a plain prmtop for CHARMM's molecules that need none of CHAMBER's sections.
  const Topology& topology = result.topology;
  const auto is_unscaled = [&](const ScaledPair& pair) {
    const auto [i, j] = pair.atoms;
    return pair.charge_product == topology.atoms[i].charge * topology.atoms[j].charge;
  };
  if (file.find("CTITLE") || !topology.bonded.of<UreyBradley>().empty() ||
      (has_charmm_hydrogen(topology) && std::ranges::all_of(topology.scaled_pairs, is_unscaled))) {
    result.forces.family = ForceFieldFamily::charmm;
  }
  return result;
}

}  // namespace roil::amber
