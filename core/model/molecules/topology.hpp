#pragma once

// What a molecular system is made of: its atoms, its residues and its force field. Quantities are
// in nm, ps, amu, e and kJ/mol, or else all in reduced units. Angles are in radians, and atoms
// count from zero.

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "roil/model/molecules/bonded/registry.hpp"
#include "roil/model/molecules/manybody.hpp"

namespace roil {

using AtomPair = std::array<int, 2>;

/// E = c12 / r^12 - c6 / r^6.
struct LennardJones {
  double c6 = 0, c12 = 0;
};

/// A massless atom whose position follows from those of its parents. The vectors u and v lead from
/// the first parent to the other two, and w is the weighted sum of the vectors to any further ones.
/// A parent may be a site that comes earlier in `Topology::virtual_sites`. No site is constrained.
struct VirtualSite {
  /// Where the site lies, relative to its first parent.
  enum class Kind {
    linear,          ///< At a u + b v + c (u x v) + w.
    fixed_distance,  ///< At the distance c along a u + b v + w.
    normal,          ///< At the distance c along (a v - u) x (w - u).
    local_frame,     ///< At (a, b, c) in a frame with x along u + w, and v in its upper xy plane.
  };

  int atom;
  std::array<int, 3> parents;
  double a, b, c;
  Kind kind = Kind::linear;
  int further_begin = 0, further_end = 0;  ///< A range of `Topology::further_parents`.

  bool has_further_parents() const { return further_end > further_begin; }
};

/// A parent of a virtual site beyond the first three.
struct WeightedParent {
  int atom;
  double weight;
};

/// A 1-4 pair, or what OpenMM calls an exception: Coulomb and Lennard-Jones terms with no cutoff,
/// which add to those of the pair list. The parameters already include their scale factors.
struct ScaledPair {
  AtomPair atoms;
  double charge_product;
  LennardJones lennard_jones;
};

/// Atoms that constraints hold at fixed distances. No atom is in two groups.
///
/// A water is O, H, H with equal hydrogen masses, and its `lengths` are O-H, O-H and H-H. Any other
/// group is a star, which holds atom k + 1 at `lengths[k]` from atom 0.
struct ConstraintGroup {
  static constexpr int max_atoms = 5;

  bool water = false;
  int size = 0;
  std::array<int, max_atoms> atoms{};
  std::array<double, max_atoms - 1> lengths{};
};

/// A constraint as a file states it, before it is sorted into a ConstraintGroup.
struct FixedDistance {
  AtomPair atoms;
  double length;
};

struct Atom {
  std::string name;
  double mass = 0;
  double charge = 0;
  int type = 0;     ///< Row of `Topology::lennard_jones`.
  int element = 0;  ///< Atomic number; zero where there is none.
  int residue = 0;  ///< Index into `Topology::residue_names`.
  /// Whether the input file holds the atom in place, so that it is frozen in every stage.
  bool is_fixed = false;
  /// For implicit solvent: the intrinsic radius, which is zero unless the file has one, and the
  /// factor on it for screening other atoms.
  double born_radius = 0, born_screen = 0;
};

/// An atom's values in state B of a topology for free energies.
struct PerturbedAtom {
  int atom;
  double mass, charge;
  int type;
};

/// A 1-4 pair in the states A and B.
struct PerturbedPair {
  AtomPair atoms;
  std::array<double, 2> charge_product;
  std::array<LennardJones, 2> lennard_jones;
};

/// A bonded term in the states A and B. alchemy/perturbed_terms.hpp lists the kinds, and says what
/// their parameters are.
struct PerturbedTerm {
  using Parameters = std::array<double, 6>;

  int kind;
  /// A term of fewer than four atoms repeats its last one.
  std::array<int, 4> atoms;
  std::array<Parameters, 2> parameters;
  /// Whether it follows the lambda of restraints, and not that of bonded terms.
  bool is_restraint = false;
};

/// What a topology's state B has in place of the rest of the topology, which is state A.
struct StateB {
  std::vector<PerturbedAtom> atoms;
  std::vector<PerturbedPair> scaled_pairs;
  std::vector<PerturbedTerm> terms;
  /// The message about the first change that Roil can't make, or else empty.
  std::string obstacle;

  bool empty() const {
    return atoms.empty() && scaled_pairs.empty() && terms.empty() && obstacle.empty();
  }
};

struct Topology {
  std::vector<Atom> atoms;
  std::vector<std::string> residue_names;
  /// The number that the file gives each residue. If this is empty, residues count from 1.
  std::vector<int> residue_numbers;
  /// A PDB file's chain and insertion code: one letter or blank for each residue, or else empty.
  std::string residue_chains, residue_insertions;
  /// The chemical bonds, whether a bonded term or a constraint holds them. They define the
  /// molecules, and viewers draw them.
  std::vector<AtomPair> connections;
  /// Whether the topology file was made for a periodic box. The coordinates decide if there is one.
  bool built_in_box = false;

  std::vector<FixedDistance> fixed_distances;
  /// Named sets of atoms, each in ascending order, for selections.
  std::map<std::string, std::vector<int>> groups;

  int type_count = 0;
  std::vector<std::string> type_names;      ///< One for each type, or none at all.
  std::vector<LennardJones> lennard_jones;  ///< A symmetric matrix of `type_count` rows.
  BondedTerms bonded;
  std::vector<CmapGrid> cmap_grids;
  std::vector<ScaledPair> scaled_pairs;
  /// The pairs that the pair list leaves out, each once and with the lower atom first.
  std::vector<AtomPair> exclusions;
  std::vector<ConstraintGroup> constraints;
  std::vector<VirtualSite> virtual_sites;
  std::optional<Manybody> manybody;

  double boltzmann = 0.00831446261815324;        ///< kJ/mol/K; 1 in reduced units.
  double coulomb_constant = 138.93545764438198;  ///< kJ nm/mol/e^2; 1 in reduced units.

  std::vector<WeightedParent> further_parents;  ///< Of the virtual sites.
  StateB state_b;

  int residue_number(int residue) const {
    return residue_numbers.empty() ? residue + 1 : residue_numbers[residue];
  }
};

}  // namespace roil
