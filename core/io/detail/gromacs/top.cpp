#include <algorithm>

#include <fmt/core.h>

#include "roil/io/detail/gromacs/molecule.hpp"
#include "roil/io/detail/gromacs/preprocessor.hpp"
#include "roil/model/detail/assembly.hpp"
#include "roil/model/detail/spelling.hpp"

namespace roil::gromacs {
namespace {

/// Text before the first directive is a banner.
std::vector<Block> split_blocks(std::vector<Record> lines) {
  std::vector<Block> blocks;
  for (Record& line : lines) {
    if (!line[0].starts_with('[')) {
      if (!blocks.empty()) blocks.back().lines.push_back(std::move(line));
      continue;
    }
    const std::string text = lower_case(line.joined());
    if (!text.ends_with(']'))
      line.fail("expected a directive such as [ atoms ], alone on its line");
    std::string name(trim(std::string_view(text).substr(1, text.size() - 2)));
    std::replace(name.begin(), name.end(), '-', '_');
    if (name.starts_with("dummies")) name.replace(0, 7, "virtual_sites");
    blocks.push_back({line, name});
  }
  return blocks;
}

CmapGrid read_grid(const Record& line) {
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
      : text_(path, options), blocks_(split_blocks(std::move(text_.lines))) {}

  TopologyFile read() && {
    for (std::size_t k = 0; k < blocks_.size(); ++k) {
      const Block& block = blocks_[k];
      if (parameters_.read(block) || block.name == "system") {
        current_ = nullptr;
      } else if (block.name == "moleculetype") {
        start_molecule(k);
      } else if (block.name == "molecules") {
        current_ = nullptr;
        add_molecules(block.lines);
      } else if (block.name == "intermolecular_interactions") {
        block.place.fail(
            "Roil can't compute [ intermolecular_interactions ]; see 'collective_restraints'");
      } else if (current_) {
        current_->blocks = {current_->blocks.data(), &block + 1};
      } else {
        block.place.fail(
            fmt::format("[ {} ] is unknown here, outside a [ moleculetype ]; is this only a part "
                        "of a topology?",
                        printable(block.name)));
      }
    }
    Topology& topology = result_.topology;
    if (topology.atoms.empty()) {
      text_.end().fail("[ molecules ] is missing or empty; is this an .itp file, or cut short?");
    }
    text_.end().require_at_most(used_.types.size(), limits::atom_types, "atom types");
    topology.type_count = static_cast<int>(used_.types.size());
    for (const AtomType* a : used_.types) {
      topology.type_names.emplace_back(a->name);
      for (const AtomType* b : used_.types)
        topology.lennard_jones.push_back(parameters_.between(*a, *b));
    }
    for (const Record* line : used_.cmaps) topology.cmap_grids.push_back(read_grid(*line));
    result_.included = text_.included;
    return std::move(result_);
  }

 private:
  /// Force fields define molecules that a system may never use, so each is read on demand.
  struct Definition {
    std::span<const Block> blocks;
    std::optional<Molecule> molecule;
  };

  void start_molecule(std::size_t k) {
    const Block& block = blocks_[k];
    if (block.lines.size() != 1) block.place.fail("expected one line, with a name and 'nrexcl'");
    const auto [place, is_new] = definitions_.try_emplace(std::string(block.lines[0][0]));
    if (!is_new) block.lines[0].fail(fmt::format("'{}' is defined a second time", place->first));
    current_ = &place->second;
    current_->blocks = {&block, 1};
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

  const Molecule& molecule_of(const Record& line) {
    Definition& definition = find_definition(line);
    if (!definition.molecule) {
      definition.molecule = read_molecule(definition.blocks, parameters_, used_);
      if (const auto place = definition.molecule->second_state) {
        result_.notes.push_back(place->text() +
                                ": atoms have a state B, but Roil runs state A alone");
      }
    }
    return *definition.molecule;
  }

  void add_molecules(const std::vector<Record>& lines) {
    std::size_t atoms = result_.topology.atoms.size();
    for (const Record& line : lines) {
      find_definition(line);
      if (line.count(1) > 0) atoms += line.count(1) * molecule_of(line).topology.atoms.size();
      line.require_at_most(atoms, limits::atoms, "atoms");
    }
    for (const Record& line : lines) {
      if (line.count(1) > 0) add_copies(molecule_of(line), line.count(1));
    }
  }

  void add_copies(const Molecule& molecule, std::size_t copies) {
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

  Preprocessor text_;
  std::vector<Block> blocks_;
  Parameters parameters_;
  Used used_;
  std::map<std::string, Definition> definitions_;
  Definition* current_ = nullptr;
  TopologyFile result_{FileFormat::gromacs};
};

}  // namespace

TopologyFile read_top(const std::filesystem::path& path, const ReadOptions& options) {
  return TopReader(path, options).read();
}

}  // namespace roil::gromacs
