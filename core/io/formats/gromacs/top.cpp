// Reads a .top: assembles the system from its molecule types, and identifies the force field.

#include <algorithm>
#include <filesystem>
#include <map>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "roil/io/formats/common/file_contents.hpp"
#include "roil/io/formats/common/force_field_marks.hpp"
#include "roil/io/formats/common/read_options.hpp"
#include "roil/io/formats/gromacs/gromacs.hpp"
#include "roil/io/formats/gromacs/molecule_type.hpp"
#include "roil/io/formats/gromacs/state_b.hpp"
#include "roil/io/text/records.hpp"
#include "roil/model/molecules/builders/assembly.hpp"
#include "roil/model/molecules/elements.hpp"
#include "roil/model/spelling.hpp"

namespace roil::gromacs {
namespace {

CmapGrid read_cmap_grid(const Record& line) {
  const std::size_t size = line.count(6);
  CmapGrid grid{static_cast<int>(size), line.reals(8)};
  if (size < 4 || line.count(7) != size || grid.energy.size() != size * size) {
    line.fail(fmt::format("expected a square map of {} values, but found {}", size * size,
                          grid.energy.size()));
  }
  return grid;
}

class TopReader {
 public:
  TopReader(const std::filesystem::path& path, const ReadOptions& options)
      : preprocessor_(path, options), sections_(split_sections(preprocessor_)) {}

  TopologyFile read() {
    std::span<const Section> intermolecular;
    for (std::size_t k = 0; k < sections_.size(); ++k) {
      const Section& section = sections_[k];
      if (force_field_.read(section) || section.name == "system") {
        current_ = nullptr;
      } else if (section.name == "moleculetype") {
        start_molecule(k);
      } else if (section.name == "molecules") {
        current_ = nullptr;
        molecule_lines_.insert(molecule_lines_.end(), section.lines.begin(), section.lines.end());
      } else if (section.name == "intermolecular_interactions") {
        intermolecular = std::span(sections_).subspan(k + 1);
        break;
      } else if (current_) {
        current_->sections = {current_->sections.data(), &section + 1};
      } else {
        section.location.fail(
            fmt::format("[ {} ] is unknown here, outside a [ moleculetype ]; is this only a part "
                        "of a topology?",
                        printable(section.name)));
      }
    }
    orders_ = find_leap_orders(sections_, force_field_);
    add_molecules();
    Topology& topology = result_.topology;
    if (topology.atoms.empty()) {
      preprocessor_.end().fail(
          "[ molecules ] is missing or empty; is this an .itp file, or cut short?");
    }
    read_intermolecular_terms(intermolecular, force_field_, orders_, used_, topology);
    const std::vector<const AtomType*>& types = used_.types.items;
    topology.type_count = static_cast<int>(types.size());
    for (const AtomType* type : types) topology.type_names.emplace_back(type->name);
    topology.lennard_jones = force_field_.table(types);
    drop_renamed_atoms(topology);
    for (const Record* line : used_.cmaps.items)
      topology.cmap_grids.push_back(read_cmap_grid(*line));
    result_.forces.family = find_family();
    if (result_.forces.family == ForceFieldFamily::martini) {
      // Undo the guess of elements from masses, which would take a bead of 45 amu for scandium.
      for (Atom& atom : topology.atoms) atom.element = types[atom.type]->element;
    }
    result_.included = preprocessor_.included;
    return std::move(result_);
  }

  /// After `read`.
  std::vector<int> atoms_of(const std::string& molecule_type) {
    std::vector<int> atoms;
    int next = 0;
    for (const Record& line : molecule_lines_) {
      const bool is_chosen = lower_case(line[0]) == lower_case(molecule_type);
      const auto end =
          next + static_cast<int>(line.count(1) * molecule_of(line).topology.atoms.size());
      for (; next < end; ++next) {
        if (is_chosen) atoms.push_back(next);
      }
    }
    return atoms;
  }

 private:
  /// Force fields define molecules that a system may never use, so each is read on demand.
  struct Definition {
    std::span<const Section> sections;
    std::optional<MoleculeType> molecule;
  };

  void start_molecule(std::size_t k) {
    const Section& section = sections_[k];
    if (section.lines.size() != 1)
      section.location.fail("expected one line, with a name and 'nrexcl'");
    const auto [entry, is_new] = definitions_.try_emplace(std::string(section.lines[0][0]));
    if (!is_new) section.lines[0].fail(fmt::format("'{}' is defined a second time", entry->first));
    current_ = &entry->second;
    current_->sections = {&section, 1};
  }

  Definition& find_definition(const Record& line) {
    if (const auto exact = definitions_.find(std::string(line[0])); exact != definitions_.end()) {
      return exact->second;
    }
    std::vector<std::string> names;
    for (auto& [name, definition] : definitions_) {
      if (lower_case(name) == lower_case(line[0])) return definition;
      names.push_back(name);
    }
    line.fail(
        fmt::format("no [ moleculetype ] is named '{}'{}", line[0], suggestion(line[0], names)));
  }

  const MoleculeType& molecule_of(const Record& line) {
    Definition& definition = find_definition(line);
    if (!definition.molecule) {
      definition.molecule = read_molecule_type(definition.sections, force_field_, orders_, used_);
    }
    return *definition.molecule;
  }

  void add_molecules() {
    std::size_t atoms = 0;
    for (const Record& line : molecule_lines_) {
      find_definition(line);
      if (line.count(1) > 0) atoms += line.count(1) * molecule_of(line).topology.atoms.size();
      line.require_at_most(atoms, limits::atoms, "atoms");
    }
    std::erase_if(molecule_lines_, [](const Record& line) { return line.count(1) == 0; });
    for (const Record& line : molecule_lines_) add_copies(molecule_of(line), line.count(1));
    if (molecule_lines_.size() > 1 ||
        (molecule_lines_.size() == 1 && molecule_lines_[0].count(1) > 1))
      number_solvent();
  }

  /// As in GROMACS, molecules of a single residue are numbered on from the highest residue number
  /// in the other molecules.
  void number_solvent() {
    int highest = 0;
    for (const Record& line : molecule_lines_) {
      const std::vector<int>& numbers = molecule_of(line).topology.residue_numbers;
      if (numbers.size() > 1) highest = std::max(highest, std::ranges::max(numbers));
    }
    auto number = result_.topology.residue_numbers.begin();
    for (const Record& line : molecule_lines_) {
      const std::size_t residues = molecule_of(line).topology.residue_numbers.size();
      const auto end = number + static_cast<std::ptrdiff_t>(residues * line.count(1));
      if (residues == 1) std::iota(number, end, highest + 1);
      if (residues == 1) highest += line.integer(1);
      number = end;
    }
  }

  /// ParmEd and `grompp -pp` drop the macros that name a force field, so its parameters count too.
  ForceFieldFamily find_family() const {
    const Topology& topology = result_.topology;
    if (is_martini()) return ForceFieldFamily::martini;
    const int rule = force_field_.combination_rule;
    const auto scales_14_by = [&](double factor) {
      return force_field_.lennard_jones_14_scale == factor &&
             force_field_.coulomb_14_scale == factor;
    };
    if (preprocessor_.defines("_FF_CHARMM") ||
        (rule == 2 && scales_14_by(1) &&
         (force_field_.has_urey_bradley_types || !topology.bonded.of<UreyBradley>().empty() ||
          has_charmm_hydrogen(topology)))) {
      return ForceFieldFamily::charmm;
    }
    // Models of water and ions are not OPLS's or GROMOS's own, whichever folder they come from.
    if (topology.bonded.of<RyckaertBellemansTorsion>().empty() &&
        topology.bonded.of<PeriodicTorsion>().empty())
      return ForceFieldFamily::other;
    const auto has_type = [&](std::string_view name) { return force_field_.has_atom_type(name); };
    if (preprocessor_.defines("_FF_GROMOS96") ||
        (rule == 1 && !force_field_.generates_pairs && has_type("CH2") && has_type("OA"))) {
      return ForceFieldFamily::gromos;
    }
    return rule == 3 && scales_14_by(0.5) ? ForceFieldFamily::opls : ForceFieldFamily::other;
  }

  /// Whether most atoms are beads of Martini's masses, or an include has its name. Other models
  /// have beads lighter than 72 amu too, so those count only if their type leaves all Lennard-Jones
  /// terms to [ nonbond_params ].
  bool is_martini() const {
    const auto is_named = [](const std::filesystem::path& path) {
      return lower_case(path.filename().string()).starts_with("martini");
    };
    const std::vector<Atom>& atoms = result_.topology.atoms;
    const auto beads = std::ranges::count_if(atoms, [&](const Atom& atom) {
      const AtomType& type = *used_.types.items[atom.type];
      const double mass = is_martini_mass(type.mass) ? type.mass : atom.mass;
      return type.element == element::none && is_martini_mass(mass) &&
             (mass == 72 || type.lennard_jones[1] == 0);
    });
    return 2 * beads > std::ssize(atoms) || std::ranges::any_of(preprocessor_.included, is_named);
  }

  void add_copies(const MoleculeType& molecule, std::size_t copies) {
    const std::size_t first = result_.topology.atoms.size(), size = molecule.topology.atoms.size();
    append_copies(result_.topology, molecule.topology, static_cast<int>(copies));
    for (std::size_t copy = 0; copy < copies; ++copy) {
      for (const auto& [atom, k] : molecule.restraints) restrain(first + copy * size + atom, k);
    }
  }

  void restrain(int atom, Vec3d k) {
    if (k == Vec3d{}) return;
    for (PositionRestraint& restraint : result_.restraints) {
      if (restraint.k == k) return restraint.atoms.push_back(atom);
    }
    result_.restraints.push_back({{atom}, k});
  }

  Preprocessor preprocessor_;
  std::vector<Section> sections_;
  ForceField force_field_;
  std::vector<Record> molecule_lines_;  ///< The lines of [ molecules ].
  AtomOrders orders_;
  UsedTypes used_;
  std::map<std::string, Definition> definitions_;
  Definition* current_ = nullptr;
  TopologyFile result_{FileFormat::gromacs};
};

}  // namespace

TopologyFile read_top(const std::filesystem::path& path, const ReadOptions& options) {
  return TopReader(path, options).read();
}

std::vector<int> atoms_of_molecule_type(const std::filesystem::path& path,
                                        const ReadOptions& options, const std::string& name) {
  TopReader reader(path, options);
  reader.read();
  return reader.atoms_of(name);
}

}  // namespace roil::gromacs
