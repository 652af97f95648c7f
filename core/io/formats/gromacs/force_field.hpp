#pragma once

#include <map>

#include "roil/io/formats/gromacs/sections.hpp"

namespace roil::gromacs {

using Numbers = std::vector<double>;
using Names = std::vector<std::string_view>;

struct AtomType {
  Place place;
  std::string_view name, bonded_name;
  int element;
  double mass, charge;
  std::string_view particle;
  std::array<double, 2> lennard_jones;  ///< As the combination rule has them.
};

/// The force field: all that stands before the first molecule.
class Parameters {
 public:
  /// Returns whether the block is of this kind.
  bool read(const Block& block);

  const AtomType& atom_type(const Record& line, std::size_t column) const;
  bool has_atom_type(std::string_view name) const { return atom_types_.contains(name); }
  /// The name by which bonded terms know the atom type `name`.
  std::string_view bonded_name(std::string_view name) const;
  LennardJones between(const AtomType& a, const AtomType& b) const;
  /// `between` for all pairs of `types`, row by row.
  std::vector<LennardJones> table(const std::vector<const AtomType*>& types) const;
  LennardJones one_four(const Place& user, const AtomType& a, const AtomType& b) const;
  /// From sigma and epsilon, or from c6 and c12, as the combination rule says.
  LennardJones from_numbers(double first, double second) const;

  struct Match {
    Names names;  ///< Those of the entry, wildcards too, in the direction in which they fit.
    const std::vector<Numbers>* sets = nullptr;  ///< Null if no entry fits.
  };

  /// The parameters of a term in `directive`, such as "bonds". A dihedral may have several sets.
  Match match(const std::string& directive, int function, const Names& bonded_names) const;
  /// Likewise, but fails where there are none.
  const std::vector<Numbers>& find(const Place& user, const std::string& directive, int function,
                                   const Names& bonded_names) const;
  /// The line of the first map that fits these types of atoms, in these residues.
  const Record& find_cmap(const Place& user, const Names& bonded_names,
                          const Names& residues) const;

  int combination_rule = 0;
  bool generates_pairs = false;
  double lennard_jones_14_scale = 1, coulomb_14_scale = 1;
  bool has_urey_bradley_types = false;

 private:
  struct Entry {
    std::size_t order;
    Names names;  ///< In the direction of its first line.
    std::vector<Numbers> sets;
  };

  void read_defaults(const Record& line);
  void read_atom_type(const Record& line);
  void read_type(const Record& line, const std::string& directive, std::size_t atoms);
  void add_periodic_term(const Record& line, const Names& names, const Numbers& numbers,
                         Entry& entry);
  LennardJones mixed(const AtomType& a, const AtomType& b) const;

  std::map<std::string_view, AtomType> atom_types_;
  std::map<std::string, Entry> entries_;
  std::vector<const Entry*> nonbonded_;  ///< Those of [ nonbond_params ].
  Names last_periodic_;                  ///< Of the latest set of function 1 or 9.
  std::vector<Record> cmaps_;
};

}  // namespace roil::gromacs
