#include "roil/io/formats/gromacs/force_field.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "roil/io/text/records.hpp"
#include "roil/model/molecules/elements.hpp"
#include "roil/model/molecules/mixing.hpp"
#include "roil/model/spelling.hpp"

namespace roil::gromacs {
namespace {

std::string joined(const Names& names) { return Record{{}, names}.joined(); }

/// A key that is the same for a term's atoms in either direction. Dihedrals of functions 1 and 9
/// share a table.
std::string entry_key(const std::string& directive, int function, const Names& names) {
  if (directive == "dihedrals" && function == 9) function = 1;
  return fmt::format("{} {} {}", directive, function,
                     joined(std::min(names, Names(names.rbegin(), names.rend()))));
}

bool is_letter(std::string_view word) { return word.size() == 1 && !looks_numeric(word); }

}  // namespace

bool ForceField::read(const Section& section) {
  static const std::map<std::string, std::pair<std::string, std::size_t>> tables{
      {"bondtypes", {"bonds", 2}},   {"constrainttypes", {"constraints", 2}},
      {"pairtypes", {"pairs", 2}},   {"nonbond_params", {"nonbonded", 2}},
      {"angletypes", {"angles", 3}}, {"dihedraltypes", {"dihedrals", 4}}};
  const std::string& name = section.name;
  // GROMACS no longer has an implicit solvent, and skips these sections too.
  if (name == "implicit_genborn_params" || name == "implicit_surface_params") return true;
  if (name != "defaults" && name != "atomtypes" && name != "cmaptypes" && !tables.contains(name)) {
    return false;
  }
  if (name != "defaults" && combination_rule == 0)
    section.location.fail("[ defaults ] must come first");
  for (const Record& line : section.lines) {
    if (name == "defaults") {
      read_defaults(line);
    } else if (name == "atomtypes") {
      read_atom_type(line);
    } else if (name == "cmaptypes") {
      cmaps_.push_back(line);
    } else {
      read_type(line, tables.at(name).first, tables.at(name).second);
    }
  }
  return true;
}

void ForceField::read_defaults(const Record& line) {
  if (combination_rule != 0)
    line.fail("there is a second [ defaults ]; is the force field included twice?");
  if (line[0] != "1" && lower_case(line[0]) != "lj") {
    line.fail(fmt::format("Roil can't compute nonbonded function {} (2 is Buckingham)", line[0]));
  }
  combination_rule = line.index(1, 3, "combination rule") + 1;
  generates_pairs = line.size() > 2 && lower_case(line[2]).starts_with('y');
  if (line.size() > 3) lennard_jones_14_scale = line.real(3);
  if (line.size() > 4) coulomb_14_scale = line.real(4);
  if (line.size() > 5 && line.real(5) != 12) {
    line.fail(fmt::format("Roil can't compute a repulsion of power {}", line[5]));
  }
}

/// The columns of the bonded name and the atomic number are both optional, so the others are found
/// from the one-letter particle type.
void ForceField::read_atom_type(const Record& line) {
  const std::size_t particle = is_letter(line[5]) ? 5 : is_letter(line[3]) ? 3 : 4;
  if (!is_letter(line[particle]))
    line.fail("expected a mass, a charge and a particle type such as A");
  // A name may start with a digit, as Amber's "2C" does.
  const bool has_name =
      particle == 5 ||
      (particle == 4 && line[1].find_first_not_of("-0123456789") != std::string_view::npos);
  const bool has_number = particle == 5 || (particle == 4 && !has_name);
  const int number = has_number ? line.integer(particle - 3) : 0;
  atom_types_[line[0]] = {line,
                          line[0],
                          line[has_name ? 1 : 0],
                          number > 0 && number <= element::last ? number : element::none,
                          line.real(particle - 2),
                          line.real(particle - 1),
                          line[particle],
                          {line.real(particle + 1), line.real(particle + 2)}};
}

void ForceField::read_type(const Record& line, const std::string& directive, std::size_t atoms) {
  // An old form of dihedral names the middle atoms, or the outer ones of an improper.
  if (atoms == 4 && line[2].size() == 1 && looks_numeric(line[2])) atoms = 2;
  const int function = line.integer(atoms);
  Names names(line.words.begin(), line.words.begin() + atoms);
  if (directive == "dihedrals" && atoms == 2) {
    names = function == 2 ? Names{line[0], "X", "X", line[1]} : Names{"X", line[0], line[1], "X"};
  }
  if ((directive == "pairs" || directive == "nonbonded") && (function != 1 || line.size() < 5)) {
    line.fail("expected function 1, Lennard-Jones, and its two parameters");
  }
  const Numbers numbers = line.reals(atoms + 1);
  const auto [found, is_new] =
      entries_.try_emplace(entry_key(directive, function, names), Entry{entries_.size(), names});
  Entry& entry = found->second;
  if (is_new && directive == "nonbonded") nonbonded_.push_back(&entry);
  if (directive == "angles" && function == 5) has_urey_bradley_types = true;
  if (is_new) {
    entry.sets = {numbers};
    if (directive == "dihedrals" && (function == 1 || function == 9)) last_periodic_ = names;
  } else if (directive == "dihedrals" && function == 9) {
    add_periodic_term(line, names, numbers, entry);
  } else {
    // A later line replaces an earlier one. If that had several terms of function 9, each of them
    // takes the new parameters.
    std::ranges::fill(entry.sets, numbers);
  }
}

/// Lines of function 9 add up, equal ones too, until another periodic type comes between. After
/// that only a type of one term may come again, unchanged.
void ForceField::add_periodic_term(const Record& line, const Names& names, const Numbers& numbers,
                                   Entry& entry) {
  if (names == last_periodic_) return entry.sets.push_back(numbers);
  if (std::ranges::count(entry.sets, numbers) == std::ssize(entry.sets)) return;
  line.fail(fmt::format(
      "{} has other dihedral terms on earlier lines, which grompp refuses too; keep one block",
      joined(names)));
}

std::string_view ForceField::bonded_name(std::string_view name) const {
  const auto found = atom_types_.find(name);
  return found == atom_types_.end() ? name : found->second.bonded_name;
}

const AtomType& ForceField::atom_type(const Record& line, std::size_t column) const {
  const auto found = atom_types_.find(line[column]);
  if (found == atom_types_.end()) {
    line.fail(fmt::format("the atom type '{}' is not in [ atomtypes ]", line[column]));
  }
  const AtomType& type = found->second;
  if (lower_case(type.particle).find_first_of("avd") != 0) {
    type.location.fail(
        fmt::format("Roil can't compute particles of type '{}' (S is a shell)", type.particle));
  }
  return type;
}

/// A negative sigma stands for repulsion alone.
LennardJones ForceField::lennard_jones_from(double first, double second) const {
  if (combination_rule == 1) return {first, second};
  const LennardJones pair = coefficients({first, second});
  return {first < 0 ? 0 : pair.c6, pair.c12};
}

LennardJones ForceField::between(const AtomType& a, const AtomType& b) const {
  if (const auto stated = entries_.find(entry_key("nonbonded", 1, {a.name, b.name}));
      stated != entries_.end()) {
    return lennard_jones_from(stated->second.sets[0][0], stated->second.sets[0][1]);
  }
  return mixed(a, b);
}

std::vector<LennardJones> ForceField::table(const std::vector<const AtomType*>& types) const {
  const std::size_t count = types.size();
  std::vector<LennardJones> pairs(count * count);
  std::map<std::string_view, std::size_t> rows;
  for (std::size_t a = 0; a < count; ++a) {
    rows[types[a]->name] = a;
    for (std::size_t b = 0; b <= a; ++b) {
      pairs[a * count + b] = pairs[b * count + a] = mixed(*types[a], *types[b]);
    }
  }
  for (const Entry* stated : nonbonded_) {
    const auto a = rows.find(stated->names[0]), b = rows.find(stated->names[1]);
    if (a == rows.end() || b == rows.end()) continue;
    pairs[a->second * count + b->second] = pairs[b->second * count + a->second] =
        lennard_jones_from(stated->sets[0][0], stated->sets[0][1]);
  }
  return pairs;
}

LennardJones ForceField::mixed(const AtomType& a, const AtomType& b) const {
  const double u = a.lennard_jones[0], v = b.lennard_jones[0];
  const double mean =
      combination_rule == 2 ? (std::abs(u) + std::abs(v)) / 2 : std::sqrt(std::abs(u * v));
  return lennard_jones_from(u < 0 || v < 0 ? -mean : mean,
                            std::sqrt(a.lennard_jones[1] * b.lennard_jones[1]));
}

LennardJones ForceField::pair_14(const TextLocation& user, const AtomType& a,
                                 const AtomType& b) const {
  if (generates_pairs && !entries_.contains(entry_key("pairs", 1, {a.name, b.name}))) {
    return scaled(between(a, b), lennard_jones_14_scale);
  }
  const Numbers& stated = find(user, "pairs", 1, {a.name, b.name})[0];
  return lennard_jones_from(stated[0], stated[1]);
}

/// Among dihedrals, the entry with the fewest wildcards wins, and of those the first.
ForceField::Match ForceField::match(const std::string& directive, int function,
                                    const Names& bonded_names) const {
  Match best;
  std::tuple<int, std::size_t, bool> best_rank;
  for (unsigned mask = 0; mask < (directive == "dihedrals" ? 16 : 1); ++mask) {
    Names names = bonded_names;
    for (std::size_t k = 0; k < names.size(); ++k) {
      if ((mask >> k & 1) != 0) names[k] = "X";
    }
    const auto found = entries_.find(entry_key(directive, function, names));
    if (found == entries_.end()) continue;
    const Entry& entry = found->second;
    const std::tuple rank(std::popcount(mask), entry.order, names != entry.names);
    if (best.sets && rank >= best_rank) continue;
    best = {names, &entry.sets};
    best_rank = rank;
  }
  return best;
}

const std::vector<Numbers>& ForceField::find(const TextLocation& user, const std::string& directive,
                                             int function, const Names& bonded_names) const {
  if (const Match found = match(directive, function, bonded_names); found.sets) return *found.sets;
  user.fail(fmt::format("the force field has no parameters for [ {} ] of function {} between {}",
                        directive, function, joined(bonded_names)));
}

/// Amber's ff19SB ties a map to a residue, as in "XC-ALA", or to any, as in "C-*".
const Record& ForceField::find_cmap(const TextLocation& user, const Names& bonded_names,
                                    const Names& residues) const {
  for (const Record& line : cmaps_) {
    bool fits = true;
    for (std::size_t k = 0; fits && k < bonded_names.size(); ++k) {
      const std::string name(bonded_names[k]);
      fits = line[k] == name || line[k] == name + "-*" ||
             line[k] == name + "-" + std::string(residues[k]);
    }
    if (fits) return line;
  }
  user.fail(fmt::format("[ cmaptypes ] has no map for {}", joined(bonded_names)));
}

}  // namespace roil::gromacs
