#include "roil/io/formats/gromacs/molecule_type.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "roil/io/formats/common/units.hpp"
#include "roil/io/formats/gromacs/bonded_functions.hpp"
#include "roil/io/formats/gromacs/molecule_sites.hpp"
#include "roil/io/formats/gromacs/state_b.hpp"
#include "roil/io/text/records.hpp"
#include "roil/model/molecules/adjacency.hpp"
#include "roil/model/molecules/builders/assembly.hpp"
#include "roil/model/molecules/elements.hpp"

namespace roil::gromacs {
namespace {

class MoleculeTypeReader {
 public:
  MoleculeTypeReader(const ForceField& force_field, const AtomOrders& orders, UsedTypes& used)
      : force_field_(force_field), orders_(orders), used_(used) {}

  MoleculeType read(std::span<const Section> sections) && {
    read_sections(sections.subspan(1));
    const Record& heading = sections[0].lines[0];
    if (topology_.atoms.empty()) heading.fail("this molecule has no [ atoms ]");
    const int depth = std::min<std::size_t>(heading.count(1), topology_.atoms.size());
    for (const auto& pairs :
         pairs_by_separation(topology_.atoms.size(), topology_.connections, depth)) {
      topology_.exclusions.insert(topology_.exclusions.end(), pairs.begin(), pairs.end());
    }
    topology_.connections.insert(topology_.connections.end(),
                                 connections_without_exclusions_.begin(),
                                 connections_without_exclusions_.end());
    check_masses();
    sites_.build(topology_, [this](int atom) { return type_of(atom).name; });
    exclude_idle_coincident_pairs();
    std::vector<AtomPair> bonds = topology_.connections;
    finalize_topology(topology_);
    reconnect_across_sites(topology_, std::move(bonds));
    guess_elements(topology_);
    return std::move(molecule_);
  }

  /// Adds terms between any atoms of the whole system.
  void read_between_molecules(std::span<const Section> sections, Topology& whole) && {
    for (const Section& section : sections) {
      const std::string& name = section.name;
      if (section.lines.empty() || name == "bonds" || name == "pairs" || name == "angles" ||
          name == "dihedrals" || name == "dihedral_restraints") {
        continue;
      }
      section.location.fail(fmt::format(
          "Roil can't compute [ {} ] under [ intermolecular_interactions ]", printable(name)));
    }
    is_between_molecules_ = true;
    topology_ = std::move(whole);
    read_sections(sections);
    whole = std::move(topology_);
  }

 private:
  using LineReaders = std::map<std::string, void (MoleculeTypeReader::*)(const Record&)>;

  /// Takes three passes, since the sites and the constraints decide which terms are kept.
  void read_sections(std::span<const Section> sections) {
    static const LineReaders passes[] = {
        {{"atoms", &MoleculeTypeReader::read_atom}},
        {{"constraints", &MoleculeTypeReader::note_constraint},
         {"virtual_sites1", &MoleculeTypeReader::read_site},
         {"virtual_sites2", &MoleculeTypeReader::read_site},
         {"virtual_sites3", &MoleculeTypeReader::read_site},
         {"virtual_sites4", &MoleculeTypeReader::read_site},
         {"virtual_sitesn", &MoleculeTypeReader::read_site}},
        {{"bonds", &MoleculeTypeReader::read_bonded<2>},
         {"pairs", &MoleculeTypeReader::read_pair},
         {"pairs_nb", &MoleculeTypeReader::read_unscaled_pair},
         {"angles", &MoleculeTypeReader::read_bonded<3>},
         {"dihedrals", &MoleculeTypeReader::read_bonded<4>},
         {"cmap", &MoleculeTypeReader::read_cmap},
         {"exclusions", &MoleculeTypeReader::read_exclusions},
         {"constraints", &MoleculeTypeReader::read_constraint},
         {"settles", &MoleculeTypeReader::read_settle},
         {"position_restraints", &MoleculeTypeReader::read_position_restraint},
         {"dihedral_restraints", &MoleculeTypeReader::read_bonded<4>}}};
    for (const Section& section : sections) {
      const auto knows_it = [&](const LineReaders& pass) { return pass.contains(section.name); };
      if (section.lines.empty() || std::ranges::any_of(passes, knows_it)) continue;
      section.location.fail(fmt::format("Roil can't compute [ {} ]", printable(section.name)));
    }
    for (const LineReaders& pass : passes) {
      for (const Section& section : sections) {
        const auto reader = pass.find(section.name);
        if (reader == pass.end()) continue;
        directive_ = section.name;
        for (const Record& line : section.lines) (this->*reader->second)(line);
      }
    }
  }

  template <std::size_t size>
  std::array<int, size> atoms_of(const Record& line) const {
    std::array<int, size> atoms{};
    for (std::size_t k = 0; k < size; ++k) atoms[k] = line.index(k, topology_.atoms.size(), "atom");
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

  const AtomType& type_of(int atom) const { return *used_.types.items[topology_.atoms[atom].type]; }

  /// Null if the atom is the same in both states.
  const PerturbedAtom* find_in_state_b(int atom) const {
    const std::vector<PerturbedAtom>& atoms = topology_.state_b.atoms;
    const auto found = std::ranges::lower_bound(atoms, atom, {}, &PerturbedAtom::atom);
    return found != atoms.end() && found->atom == atom ? &*found : nullptr;
  }

  const AtomType& type_in_state_b(int atom) const {
    const PerturbedAtom* in_b = find_in_state_b(atom);
    return in_b ? *used_.types.items[in_b->type] : type_of(atom);
  }

  /// Like `parameter_sets`, which gave `in_a`, for the atoms' types in state B. As in `grompp`, A's
  /// parameters serve where the line has any, or where the force field has none for those types.
  template <std::size_t size>
  const std::vector<Numbers>& sets_in_state_b(const Record& line,
                                              const std::array<int, size>& atoms, int function,
                                              std::size_t count,
                                              const std::vector<Numbers>& in_a) const {
    if (line.size() > size + 1 || topology_.state_b.atoms.empty()) return in_a;
    Names names;
    for (const int atom : atoms) names.push_back(type_in_state_b(atom).bonded_name);
    const std::vector<Numbers>* found = force_field_.match(directive_, function, names).sets;
    const auto is_whole = [&](const Numbers& set) { return set.size() >= count; };
    return found && std::ranges::all_of(*found, is_whole) ? *found : in_a;
  }

  template <std::size_t size>
  Names bonded_names(const std::array<int, size>& atoms) const {
    Names names;
    for (const int atom : atoms) names.push_back(type_of(atom).bonded_name);
    return names;
  }

  /// The parameters on the line, or else the force field's, which may be several sets for a
  /// dihedral. The parameters of a state B may follow those of state A.
  template <std::size_t size>
  std::vector<Numbers> parameter_sets(const Record& line, const std::array<int, size>& atoms,
                                      int function, std::size_t count) const {
    std::vector<Numbers> sets{line.reals(size + 1)};
    if (sets[0].empty()) sets = force_field_.find(line, directive_, function, bonded_names(atoms));
    for (const Numbers& set : sets) {
      if (set.size() >= count && set.size() <= 2 * count) continue;
      line.fail(fmt::format("[ {} ] of function {} take {} parameters, but this one has {}",
                            directive_, function, count, set.size()));
    }
    return sets;
  }

  void read_atom(const Record& line) {
    if (line.count(0) != topology_.atoms.size() + 1) {
      line.fail(fmt::format("expected atom {}: atoms count from 1, without gaps",
                            topology_.atoms.size() + 1));
    }
    const AtomType& type = force_field_.atom_type(line, 1);
    if (topology_.atoms.empty() || line[2] != atom_lines_.back()->words[2] ||
        line[3] != topology_.residue_names.back()) {
      add_residue(line);
    }
    // The charge, the mass and the type of state B are optional, and a remark may follow.
    const bool has_charge = line.size() > 6 && !is_remark(line[6]);
    const bool has_mass = has_charge && line.size() > 7 && !is_remark(line[7]);
    const double mass = has_mass ? line.real(7) : type.mass;
    topology_.atoms.push_back({.name = std::string(line[4]),
                               .mass = mass,
                               .charge = has_charge ? line.real(6) : type.charge,
                               .type = used_.types.number(type),
                               .element = mass == 0 ? element::none : type.element,
                               .residue = static_cast<int>(topology_.residue_names.size()) - 1});
    if (has_mass && line.size() > 8) read_atom_in_state_b(line);
    line.require_at_most(used_.types.items.size(), limits::atom_types, "atom types");
    atom_lines_.push_back(&line);
  }

  void read_atom_in_state_b(const Record& line) {
    const bool has_charge = line.size() > 9 && !is_remark(line[9]);
    const bool has_mass = has_charge && line.size() > 10 && !is_remark(line[10]);
    if (!force_field_.has_atom_type(line[8])) {
      if (!has_charge) return;  // It is a remark.
      return note_obstacle(
          line, fmt::format("to the type '{}', which is not in [ atomtypes ],", printable(line[8])),
          topology_.state_b);
    }
    const AtomType& type = force_field_.atom_type(line, 8);
    const Atom& in_a = topology_.atoms.back();
    const PerturbedAtom in_b{.atom = static_cast<int>(topology_.atoms.size()) - 1,
                             .mass = has_mass ? line.real(10) : type.mass,
                             .charge = has_charge ? line.real(9) : type.charge,
                             .type = used_.types.number(type)};
    if (in_b.mass != in_a.mass || in_b.charge != in_a.charge || in_b.type != in_a.type)
      topology_.state_b.atoms.push_back(in_b);
  }

  /// A residue's number may end with an insertion code, as in "52A".
  void add_residue(const Record& line) {
    std::string_view number = line[2];
    const bool is_inserted = number.size() > 1 && !looks_numeric(number.substr(number.size() - 1));
    topology_.residue_insertions += is_inserted ? number.back() : ' ';
    if (is_inserted) number.remove_suffix(1);
    topology_.residue_numbers.push_back(line.TextLocation::integer(number));
    topology_.residue_names.emplace_back(line[3]);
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
    if (function.connects && is_between_molecules_)
      line.fail("a chemical bond can't join two molecules; function 6 is a plain spring");
    if (function.connects) topology_.connections.push_back({atoms[0], atoms[1]});
    if (!function.add) return;
    const bool is_replaced = sites_.replaces(directive_, function.number, atoms);
    const std::size_t count = function.parameter_count;
    const std::vector<Numbers> sets = parameter_sets(line, listed, function.number, count);
    sites_.note_rest_value(atoms, sets[0][0]);
    if (is_replaced) return;
    add_in_both_states(line, function, atoms, sets,
                       sets_in_state_b(line, listed, function.number, count, sets), topology_);
  }

  void read_pair(const Record& line) {
    const AtomPair atoms = atoms_of<2>(line);
    if (function_of(line, 2, {1, 2}) == 2) {
      if (line.size() < 8) line.fail("[ pairs ] of function 2 need their five parameters");
      return topology_.scaled_pairs.push_back(
          {atoms, line.real(3) * line.real(4) * line.real(5),
           force_field_.lennard_jones_from(line.real(6), line.real(7))});
    }
    topology_.scaled_pairs.push_back(
        {atoms,
         topology_.atoms[atoms[0]].charge * topology_.atoms[atoms[1]].charge *
             force_field_.coulomb_14_scale,
         line.size() > 3 ? force_field_.lennard_jones_from(line.real(3), line.real(4))
                         : force_field_.pair_14(line, type_of(atoms[0]), type_of(atoms[1]))});
    read_pair_in_state_b(line, topology_.scaled_pairs.back());
  }

  void read_pair_in_state_b(const Record& line, const ScaledPair& in_a) {
    const auto [i, j] = in_a.atoms;
    const PerturbedAtom *first = find_in_state_b(i), *second = find_in_state_b(j);
    LennardJones in_b = in_a.lennard_jones;
    if (line.size() > 6) {
      in_b = force_field_.lennard_jones_from(line.real(5), line.real(6));
    } else if (line.size() <= 3 && (first || second)) {
      const AtomType &one = type_in_state_b(i), &other = type_in_state_b(j);
      if (force_field_.generates_pairs ||
          force_field_.match("pairs", 1, {one.name, other.name}).sets) {
        in_b = force_field_.pair_14(line, one, other);
      }
    }
    if (!first && !second && in_b.c6 == in_a.lennard_jones.c6 && in_b.c12 == in_a.lennard_jones.c12)
      return;
    const double charges = (first ? first->charge : topology_.atoms[i].charge) *
                           (second ? second->charge : topology_.atoms[j].charge) *
                           force_field_.coulomb_14_scale;
    topology_.state_b.scaled_pairs.push_back(
        {in_a.atoms, {in_a.charge_product, charges}, {in_a.lennard_jones, in_b}});
  }

  /// [ pairs_nb ]: two charges and the Lennard-Jones parameters, with no fudge factor and no
  /// cutoff.
  void read_unscaled_pair(const Record& line) {
    function_of(line, 2, {1});
    topology_.scaled_pairs.push_back({atoms_of<2>(line), line.real(3) * line.real(4),
                                      force_field_.lennard_jones_from(line.real(5), line.real(6))});
  }

  void read_cmap(const Record& line) {
    const auto atoms = atoms_of<5>(line);
    function_of(line, 5, {1});
    Names residues;
    for (const int atom : atoms)
      residues.push_back(topology_.residue_names[topology_.atoms[atom].residue]);
    topology_.bonded.add(CmapTorsion{
        atoms, used_.cmaps.number(force_field_.find_cmap(line, bonded_names(atoms), residues))});
  }

  void read_exclusions(const Record& line) {
    const int first = line.index(0, topology_.atoms.size(), "atom");
    for (std::size_t k = 1; k < line.size(); ++k) {
      const int other = line.index(k, topology_.atoms.size(), "atom");
      if (other != first) topology_.exclusions.push_back({first, other});
    }
  }

  void read_constraint(const Record& line) {
    const AtomPair atoms = atoms_of<2>(line);
    const int function = function_of(line, 2, {1, 2});
    (function == 1 ? topology_.connections : connections_without_exclusions_).push_back(atoms);
    const std::vector<Numbers> sets = parameter_sets(line, atoms, function, 1);
    const double length = sets[0][0];
    sites_.note_rest_value(atoms, length);
    if (sites_.replaces(directive_, function, atoms)) return;
    if (sites_.is_site(atoms[0]) || sites_.is_site(atoms[1]))
      line.fail("a constraint can't hold a virtual site");
    topology_.fixed_distances.push_back({atoms, length});
    if (sets_in_state_b(line, atoms, function, 1, sets)[0].back() != length) {
      note_obstacle(line, "the length of a constraint, as it can that of a bond,",
                    topology_.state_b);
    }
  }

  void read_settle(const Record& line) {
    const int oxygen = atoms_of<1>(line)[0];
    function_of(line, 1, {1});
    if (oxygen + 3 > static_cast<int>(topology_.atoms.size()))
      line.fail("two atoms must follow the oxygen");
    for (const int hydrogen : {oxygen + 1, oxygen + 2}) {
      topology_.fixed_distances.push_back({{oxygen, hydrogen}, line.real(2)});
      connections_without_exclusions_.push_back({oxygen, hydrogen});
    }
    topology_.fixed_distances.push_back({{oxygen + 1, oxygen + 2}, line.real(3)});
  }

  void read_site(const Record& line) {
    sites_.add(read_site_line(directive_, line, topology_.atoms));
  }

  void note_constraint(const Record& line) { sites_.note_constraint(atoms_of<2>(line)); }

  void read_position_restraint(const Record& line) {
    function_of(line, 1, {1});
    molecule_.restraints.emplace_back(atoms_of<1>(line)[0], line.vector(2));
    if (line.size() > 7 && line.vector(5) != line.vector(2))
      note_obstacle(line, "a position restraint", topology_.state_b);
  }

  /// The sites of a Go model lie exactly on their beads, and have no interaction with them. The
  /// pair kernels would still divide by the distance.
  void exclude_idle_coincident_pairs() {
    constexpr std::size_t most_sites_on_an_atom = 16;
    std::map<int, int> anchors;
    std::map<int, std::vector<int>> atoms_at;
    for (const VirtualSite& site : topology_.virtual_sites) {
      if (site.a != 0 || site.b != 0 || site.c != 0 || site.has_further_parents()) continue;
      const int parent = site.parents[0];
      const int anchor = anchors[site.atom] = anchors.contains(parent) ? anchors[parent] : parent;
      std::vector<int>& others = atoms_at.try_emplace(anchor, 1, anchor).first->second;
      atom_lines_[site.atom]->require_at_most(others.size(), most_sites_on_an_atom,
                                              "virtual sites exactly on one atom");
      for (const int other : others) {
        const LennardJones pair = force_field_.between(type_of(site.atom), type_of(other));
        const double charges = topology_.atoms[site.atom].charge * topology_.atoms[other].charge;
        if (charges == 0 && pair.c6 == 0 && pair.c12 == 0)
          topology_.exclusions.push_back({other, site.atom});
      }
      others.push_back(site.atom);
    }
  }

  void check_masses() const {
    for (int atom = 0; atom < std::ssize(topology_.atoms); ++atom) {
      const double mass = topology_.atoms[atom].mass;
      if (sites_.is_site(atom)) {
        if (mass != 0) atom_lines_[atom]->fail("a virtual site can't have a mass");
      } else if (!(mass > 0)) {
        atom_lines_[atom]->fail("this atom has no mass, but it is no virtual site");
      }
    }
  }

  const ForceField& force_field_;
  const AtomOrders& orders_;
  UsedTypes& used_;
  MoleculeType molecule_;
  Topology& topology_ = molecule_.topology;
  MoleculeSites sites_;
  std::string directive_;
  bool is_between_molecules_ = false;
  std::vector<const Record*> atom_lines_;
  std::vector<AtomPair>
      connections_without_exclusions_;  ///< Settles and constraints of function 2.
};

}  // namespace

MoleculeType read_molecule_type(std::span<const Section> sections, const ForceField& force_field,
                                const AtomOrders& orders, UsedTypes& used) {
  return MoleculeTypeReader(force_field, orders, used).read(sections);
}

void read_intermolecular_terms(std::span<const Section> sections, const ForceField& force_field,
                               const AtomOrders& orders, UsedTypes& used, Topology& whole) {
  MoleculeTypeReader(force_field, orders, used).read_between_molecules(sections, whole);
}

}  // namespace roil::gromacs
