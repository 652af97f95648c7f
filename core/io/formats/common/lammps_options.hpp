#pragma once

// The settings of a LAMMPS input script that a data file needs, as the deck gives them.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "roil/model/molecules/exclusions.hpp"
#include "roil/model/molecules/mixing.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil {

namespace lammps {
struct DataSource;
}

struct LammpsOptions {
  struct Term {
    /// The style's name in LAMMPS. If empty, the comment on the section of coefficients gives it.
    std::string style;
    /// By type, counted from 1: the numbers of a `bond_coeff` command or its like, in the file's
    /// units. They take the place of the file's.
    std::map<int, std::vector<double>> coefficients;
  };

  /// If empty, the comment on `Atoms` gives the style, or else the number of columns does.
  std::string atom_style;
  /// If empty, the comment on the pair coefficients gives the style.
  std::string pair_style;
  /// Their styles are those of `lammps::bonded_styles()`, `zero` or `hybrid`.
  Term bond, angle, dihedral, improper;
  /// By default, arithmetic for CHARMM's four coefficients of a type, and else geometric.
  std::optional<Mixing> mixing;
  SpecialBonds special_bonds;
  /// Whether CHARMM dihedrals add their 1-4 pairs, by the weights among their coefficients.
  bool dihedral_weights = true;
  /// Parameters between types, counted from 0, in the model's units. They take the place of the
  /// file's, and are mixed like them.
  std::map<AtomPair, SigmaEpsilon> lennard_jones;
  /// Whether other potentials take the place of the file's pair coefficients, whatever their style.
  /// Pairs that `special_bonds` weakens then have only what `lennard_jones` gives them.
  bool replaces_pairs = false;
  /// Whether the deck has `forces.manybody`.
  bool has_manybody = false;
  bool has_pair_list = false;  ///< Whether the deck has `forces.pair`.
  /// The deck's cutoff, for types whose coefficients have none of their own. Zero if the deck has
  /// none.
  double cutoff = 0;
  std::string lj_modifier;  ///< Empty unless the deck states it.
  /// What the deck says of Coulomb forces: nothing, that there are some, or also by which method.
  enum class Electrostatics { unstated, wanted, method_chosen };
  Electrostatics electrostatics = Electrostatics::unstated;

  /// For writing: what a data file repeats of the one that the system was read from, if any.
  std::shared_ptr<const lammps::DataSource> source;
};

}  // namespace roil
