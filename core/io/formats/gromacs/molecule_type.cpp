#include "roil/io/formats/gromacs/molecule_type.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "roil/io/formats/gromacs/bonded_functions.hpp"
#include "roil/model/molecules/adjacency.hpp"
#include "roil/model/molecules/builders/assembly.hpp"
#include "roil/model/molecules/elements.hpp"

namespace roil::gromacs {
namespace {

class MoleculeReader {
 public:
  MoleculeReader(const Parameters& parameters, const AtomOrders& orders, Used& used)
      : parameters_(parameters), orders_(orders), used_(used) {}

  Molecule read(std::span<const Block> blocks) && {
    for (const Block& block : blocks.subspan(1)) read_block(block);
    const Record& heading = blocks[0].lines[0];
    if (top_.atoms.empty()) heading.fail("this molecule has no [ atoms ]");
    const int depth = std::min<std::size_t>(heading.count(1), top_.atoms.size());
    for (const auto& pairs : pairs_by_separation(top_.atoms.size(), top_.connections, depth)) {
      top_.exclusions.insert(top_.exclusions.end(), pairs.begin(), pairs.end());
    }
    top_.connections.insert(top_.connections.end(), unexcluded_.begin(), unexcluded_.end());
    finalize_topology(top_);
    check_sites();
    guess_elements(top_);
    return std::move(molecule_);
  }

 private:
  void read_block(const Block& block) {
    using Reader = void (MoleculeReader::*)(const Record&);
    static const std::map<std::string, Reader> readers{
        {"atoms", &MoleculeReader::read_atom},
        {"bonds", &MoleculeReader::read_bonded<2>},
        {"pairs", &MoleculeReader::read_pair},
        {"pairs_nb", &MoleculeReader::read_unscaled_pair},
        {"angles", &MoleculeReader::read_bonded<3>},
        {"dihedrals", &MoleculeReader::read_bonded<4>},
        {"cmap", &MoleculeReader::read_cmap},
        {"exclusions", &MoleculeReader::read_exclusions},
        {"constraints", &MoleculeReader::read_constraint},
        {"settles", &MoleculeReader::read_settle},
        {"virtual_sites1", &MoleculeReader::read_site<1>},
        {"virtual_sites2", &MoleculeReader::read_site<2>},
        {"virtual_sites3", &MoleculeReader::read_site<3>},
        {"virtual_sitesn", &MoleculeReader::read_centre},
        {"position_restraints", &MoleculeReader::read_restraint}};
    if (block.lines.empty()) return;
    directive_ = block.name;
    if (!readers.contains(directive_)) {
      block.place.fail(fmt::format("Roil can't compute [ {} ]", printable(directive_)));
    }
    for (const Record& line : block.lines) (this->*readers.at(directive_))(line);
  }

  template <std::size_t size>
  std::array<int, size> atoms_of(const Record& line) const {
    std::array<int, size> atoms{};
    for (std::size_t k = 0; k < size; ++k) atoms[k] = line.index(k, top_.atoms.size(), "atom");
    require_distinct(line, atoms);
    return atoms;
  }

  /// The function type, which follows the atoms and is 1 by default.
  static int function_number(const Record& line, std::size_t column) {
    return line.size() > column ? line.integer(column) : 1;
  }

  /// Fails unless the function type is among `known`.
  int function_of(const Record& line, std::size_t column, std::initializer_list<int> known) const {
    const int function = function_number(line, column);
    if (std::ranges::count(known, function) == 0) refuse_function(line, directive_, function);
    return function;
  }

  const AtomType& type_of(int atom) const { return *used_.types.items[top_.atoms[atom].type]; }

  template <std::size_t size>
  Names bonded_names(const std::array<int, size>& atoms) const {
    Names names;
    for (const int atom : atoms) names.push_back(type_of(atom).bonded_name);
    return names;
  }

  /// The line's own parameters, or else the force field's. Those of a state B may follow.
  template <std::size_t size>
  std::vector<Numbers> sets_of(const Record& line, const std::array<int, size>& atoms, int function,
                               std::size_t count) const {
    std::vector<Numbers> sets{line.reals(size + 1)};
    if (sets[0].empty()) sets = parameters_.find(line, directive_, function, bonded_names(atoms));
    for (const Numbers& set : sets) {
      if (set.size() >= count && set.size() <= 2 * count) continue;
      line.fail(fmt::format("[ {} ] of function {} take {} parameters, but this one has {}",
                            directive_, function, count, set.size()));
    }
    return sets;
  }

  void read_atom(const Record& line) {
    if (line.count(0) != top_.atoms.size() + 1) {
      line.fail(
          fmt::format("expected atom {}: atoms count from 1, without gaps", top_.atoms.size() + 1));
    }
    const AtomType& type = parameters_.atom_type(line, 1);
    if (top_.atoms.empty() || line[2] != atom_lines_.back()->words[2] ||
        line[3] != top_.residue_names.back()) {
      add_residue(line);
    }
    // The charge, the mass and the type of state B are optional, and a remark may follow.
    const bool has_charge = line.size() > 6 && !is_remark(line[6]);
    const bool has_mass = has_charge && line.size() > 7 && !is_remark(line[7]);
    const double mass = has_mass ? line.real(7) : type.mass;
    top_.atoms.push_back({.name = std::string(line[4]),
                          .mass = mass,
                          .charge = has_charge ? line.real(6) : type.charge,
                          .type = used_.types.number(type),
                          .element = mass == 0 ? element::none : type.element,
                          .residue = static_cast<int>(top_.residue_names.size()) - 1});
    line.require_at_most(used_.types.items.size(), limits::atom_types, "atom types");
    if (has_mass && line.size() > 8 && parameters_.has_atom_type(line[8])) {
      molecule_.second_state = line;
    }
    atom_lines_.push_back(&line);
  }

  /// A residue's number may end with an insertion code, as in "52A".
  void add_residue(const Record& line) {
    std::string_view number = line[2];
    const bool is_inserted = number.size() > 1 && !looks_numeric(number.substr(number.size() - 1));
    top_.residue_insertions += is_inserted ? number.back() : ' ';
    if (is_inserted) number.remove_suffix(1);
    top_.residue_numbers.push_back(line.Place::integer(number));
    top_.residue_names.emplace_back(line[3]);
  }

  /// A line of [ bonds ], [ angles ] or [ dihedrals ], which has `size` atoms.
  template <std::size_t size>
  void read_bonded(const Record& line) {
    const auto listed = atoms_of<size>(line);
    auto atoms = listed;
    if (const auto order = orders_.find(&line); order != orders_.end()) {
      for (std::size_t k = 0; k < size; ++k) atoms[k] = listed[order->second[k]];
    }
    const BondedFunction& function =
        find_bonded_function(line, directive_, function_number(line, size));
    if (function.connects) top_.connections.push_back({atoms[0], atoms[1]});
    if (!function.add) return;
    for (const Numbers& set : sets_of(line, listed, function.number, function.parameter_count)) {
      function.add({line, atoms, set, top_.bonded});
    }
  }

  void read_pair(const Record& line) {
    const AtomPair atoms = atoms_of<2>(line);
    if (function_of(line, 2, {1, 2}) == 2) {
      if (line.size() < 8) line.fail("[ pairs ] of function 2 need their five parameters");
      return top_.scaled_pairs.push_back({atoms, line.real(3) * line.real(4) * line.real(5),
                                          parameters_.from_numbers(line.real(6), line.real(7))});
    }
    top_.scaled_pairs.push_back(
        {atoms,
         top_.atoms[atoms[0]].charge * top_.atoms[atoms[1]].charge * parameters_.coulomb_14_scale,
         line.size() > 3 ? parameters_.from_numbers(line.real(3), line.real(4))
                         : parameters_.one_four(line, type_of(atoms[0]), type_of(atoms[1]))});
  }

  /// Two charges and the Lennard-Jones parameters, with no fudge factor and no cutoff.
  void read_unscaled_pair(const Record& line) {
    function_of(line, 2, {1});
    top_.scaled_pairs.push_back({atoms_of<2>(line), line.real(3) * line.real(4),
                                 parameters_.from_numbers(line.real(5), line.real(6))});
  }

  void read_cmap(const Record& line) {
    const auto atoms = atoms_of<5>(line);
    function_of(line, 5, {1});
    Names residues;
    for (const int atom : atoms) residues.push_back(top_.residue_names[top_.atoms[atom].residue]);
    top_.bonded.add(CmapTorsion{
        atoms, used_.cmaps.number(parameters_.find_cmap(line, bonded_names(atoms), residues))});
  }

  void read_exclusions(const Record& line) {
    const int first = line.index(0, top_.atoms.size(), "atom");
    for (std::size_t k = 1; k < line.size(); ++k) {
      const int other = line.index(k, top_.atoms.size(), "atom");
      if (other != first) top_.exclusions.push_back({first, other});
    }
  }

  void read_constraint(const Record& line) {
    const AtomPair atoms = atoms_of<2>(line);
    const int function = function_of(line, 2, {1, 2});
    (function == 1 ? top_.connections : unexcluded_).push_back(atoms);
    top_.fixed_distances.push_back({atoms, sets_of(line, atoms, function, 1)[0][0]});
  }

  void read_settle(const Record& line) {
    const int oxygen = atoms_of<1>(line)[0];
    function_of(line, 1, {1});
    if (oxygen + 3 > static_cast<int>(top_.atoms.size()))
      line.fail("two atoms must follow the oxygen");
    for (const int hydrogen : {oxygen + 1, oxygen + 2}) {
      top_.fixed_distances.push_back({{oxygen, hydrogen}, line.real(2)});
      unexcluded_.push_back({oxygen, hydrogen});
    }
    top_.fixed_distances.push_back({{oxygen + 1, oxygen + 2}, line.real(3)});
  }

  template <std::size_t parents>
  void read_site(const Record& line) {
    const auto atoms = atoms_of<parents + 1>(line);
    const int function =
        parents == 3 ? function_of(line, 4, {1, 4}) : function_of(line, parents + 1, {1});
    Numbers p = line.reals(parents + 2);
    if (p.size() < (function == 4 ? 3 : parents - 1)) {
      line.fail("this site lacks parameters, and Roil doesn't derive them from the bonds");
    }
    p.resize(function == 4 ? 3 : parents - 1);
    p.resize(3);
    top_.virtual_sites.push_back(
        {atoms[0],
         {atoms[1], atoms[std::min<std::size_t>(2, parents)], atoms[parents]},
         p[0],
         p[1],
         p[2]});
  }

  /// The centre of geometry, of mass, or by given weights.
  void read_centre(const Record& line) {
    const int function = function_of(line, 1, {1, 2, 3});
    std::vector<int> parents;
    Numbers weights;
    for (std::size_t k = 2; k < line.size() || parents.empty(); k += function == 3 ? 2 : 1) {
      parents.push_back(line.index(k, top_.atoms.size(), "atom"));
      weights.push_back(function == 1   ? 1
                        : function == 2 ? top_.atoms[parents.back()].mass
                                        : line.real(k + 1));
    }
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    if (parents.size() > 3)
      line.fail("Roil can't compute [ virtual_sitesn ] of more than three atoms");
    if (total <= 0) line.fail("the weights of this site don't add up to a positive number");
    parents.resize(3, int{parents.back()});
    weights.resize(3);
    top_.virtual_sites.push_back({atoms_of<1>(line)[0],
                                  {parents[0], parents[1], parents[2]},
                                  weights[1] / total,
                                  weights[2] / total,
                                  0});
  }

  void read_restraint(const Record& line) {
    function_of(line, 1, {1});
    molecule_.restraints.emplace_back(atoms_of<1>(line)[0], line.vector(2));
  }

  void check_sites() const {
    std::vector<int> constructions(top_.atoms.size());
    for (const VirtualSite& site : top_.virtual_sites) {
      const Record& line = *atom_lines_[site.atom];
      if (++constructions[site.atom] > 1) line.fail("this virtual site is built twice");
      if (top_.atoms[site.atom].mass != 0) line.fail("a virtual site can't have a mass");
      for (const int parent : site.parents) {
        if (top_.atoms[parent].mass == 0) line.fail("Roil can't build a virtual site from another");
      }
    }
    for (std::size_t i = 0; i < top_.atoms.size(); ++i) {
      if (constructions[i] > 0 || top_.atoms[i].mass > 0) continue;
      atom_lines_[i]->fail("this atom has no mass, but it is no virtual site");
    }
  }

  const Parameters& parameters_;
  const AtomOrders& orders_;
  Used& used_;
  Molecule molecule_;
  Topology& top_ = molecule_.topology;
  std::string directive_;
  std::vector<const Record*> atom_lines_;
  std::vector<AtomPair> unexcluded_;  ///< Bonds that, unlike all others, bring no exclusions.
};

}  // namespace

Molecule read_molecule(std::span<const Block> blocks, const Parameters& parameters,
                       const AtomOrders& orders, Used& used) {
  return MoleculeReader(parameters, orders, used).read(blocks);
}

}  // namespace roil::gromacs
