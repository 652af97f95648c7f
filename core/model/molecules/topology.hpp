#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "roil/model/molecules/manybody.hpp"

namespace roil {

// Quantities are in nm, ps, amu, e and kJ/mol, or else all in reduced units. Angles are in radians,
// and atoms count from zero.

using AtomPair = std::array<int, 2>;

/// E = c12 / r^12 - c6 / r^6.
struct LennardJones {
  double c6 = 0, c12 = 0;
};

/// E = k/2 (r - length)^2.
struct Bond {
  AtomPair atoms;
  double k, length;
  /// r is between the positions as they are, not their nearest images, so it may exceed half the
  /// box.
  bool is_direct = false;
};

/// E = k/2 (theta - angle)^2, at the middle atom.
struct Angle {
  std::array<int, 3> atoms;
  double k, angle;
};

/// E = k (1 + cos(periodicity phi - phase)), proper or improper.
struct Torsion {
  std::array<int, 4> atoms;
  double k, periodicity, phase;
};

/// E = -k/2 max_length^2 log(1 - (r / max_length)^2), plus the repulsive part of a Lennard-Jones
/// potential, shifted to end at zero.
struct FeneBond {
  AtomPair atoms;
  double k, max_length, epsilon, sigma;
};

/// E = k (1 + cos theta), which is zero for a straight chain.
struct Bending {
  std::array<int, 3> atoms;
  double k;
};

/// E = k/2 (phi - angle)^2, with the difference taken the short way round.
struct HarmonicImproper {
  std::array<int, 4> atoms;
  double k, angle;
  /// As in LAMMPS, |phi| takes the place of phi, so a centre and its mirror image are alike.
  bool is_unsigned = false;
};

/// E = the sum of coefficients[n] cos^n(phi - pi), after Ryckaert and Bellemans.
struct RbTorsion {
  std::array<int, 4> atoms;
  std::array<double, 6> coefficients;
};

/// energy[i * size + j] is that at phi = -pi + 2 pi i / size, and psi likewise by j.
struct CmapGrid {
  int size = 0;
  std::vector<double> energy;
};

/// A correction by two torsions: phi of the first four atoms, and psi of the last four.
struct Cmap {
  std::array<int, 5> atoms;
  int grid;
};

/// An atom of no mass at r0 + a u + b v + c (u x v), where u and v lead from the first parent to
/// the other two. No parent is a site, and no site is in a constraint group.
struct VirtualSite {
  int atom;
  std::array<int, 3> parents;
  double a, b, c;
};

/// A 1-4 pair, or another whose terms add to those of the pair list. Its parameters are scaled.
struct ScaledPair {
  AtomPair atoms;
  double charge_product;
  LennardJones lennard_jones;
};

/// Atoms held at fixed distances. No atom is in two groups.
struct ConstraintGroup {
  static constexpr int max_atoms = 5;

  /// A star holds atom 0 at `lengths[k]` from atom k + 1. A water is O, H, H with equal hydrogen
  /// masses, and `lengths` of O-H, O-H and H-H.
  bool water = false;
  int size = 0;
  std::array<int, max_atoms> atoms{};
  std::array<double, max_atoms - 1> lengths{};
};

/// A constraint as a file states it. `constrain` makes groups of these.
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
  /// Its file holds it in place, so it is frozen in every stage.
  bool is_fixed = false;
};

/// What a molecular system is made of, and its force field.
struct Topology {
  std::vector<Atom> atoms;
  std::vector<std::string> residue_names;
  /// The number that the file gives each residue. If there are none, residues count from 1.
  std::vector<int> residue_numbers;
  /// A PDB file's chain and insertion code: one letter or blank for each residue, or else empty.
  std::string residue_chains, residue_insertions;
  /// The chemical bonds, whether constrained or not. They define molecules and are drawn.
  std::vector<AtomPair> connections;
  bool built_in_box = false;  ///< As its file says. The coordinates decide whether there is one.

  std::vector<FixedDistance> fixed_distances;
  /// Named sets of atoms, each in ascending order, for selections.
  std::map<std::string, std::vector<int>> groups;

  int type_count = 0;
  std::vector<std::string> type_names;      ///< One for each type, or none at all.
  std::vector<LennardJones> lennard_jones;  ///< `type_count` squared, symmetric.
  std::vector<Bond> bonds;
  std::vector<Angle> angles;
  std::vector<Torsion> torsions;
  std::vector<FeneBond> fene_bonds;
  std::vector<Bond> urey_bradley;
  std::vector<Bending> bendings;
  std::vector<HarmonicImproper> impropers;
  std::vector<RbTorsion> rb_torsions;
  std::vector<CmapGrid> cmap_grids;
  std::vector<Cmap> cmaps;
  std::vector<ScaledPair> scaled_pairs;
  std::vector<AtomPair> exclusions;  ///< Each pair once, the lower atom first.
  std::vector<ConstraintGroup> constraints;
  std::vector<VirtualSite> virtual_sites;
  std::optional<Manybody> manybody;

  double boltzmann = 0.00831446261815324;        ///< kJ/mol/K; 1 in reduced units.
  double coulomb_constant = 138.93545764438198;  ///< kJ nm/mol/e^2; 1 in reduced units.

  int residue_number(int residue) const {
    return residue_numbers.empty() ? residue + 1 : residue_numbers[residue];
  }
};

}  // namespace roil
