#pragma once

// An Alchemy in the form that its kernels read.

#include <cstddef>
#include <optional>
#include <vector>

#include "roil/md/forces/alchemy/soft_core.hpp"
#include "roil/md/forces/pme/parameters.hpp"
#include "roil/md/system/system.hpp"
#include "roil/model/molecules/alchemy/alchemy.hpp"

namespace roil::md {

/// Any atom in the states A and B. The charges include the square root of Coulomb's constant.
template <class Real>
struct alignas(16) EndStateAtom {
  Real charge[2];
  int type[2];
};

/// What a pair search needs to know of any atom.
struct AlchemicalRole {
  bool is_alchemical;
  int whole_molecule;
};

template <class Real>
struct ChargeChange {
  int atom;
  /// From A to B.
  Real change;
};

/// An excluded pair with an alchemical atom.
template <class Real>
struct AlchemicalExclusion {
  int atoms[2];
  /// In A and in B, the product whose share is taken out of the PME sum, or added to the reaction
  /// field.
  Real mesh_charges[2];
  /// Whether it is one of `Alchemy::whole_pairs`, and what then acts in every state.
  bool is_whole;
  EndStatePair<Real> whole;
};

template <class Real>
struct AlchemicalScaledPair {
  int atoms[2];
  EndStatePair<Real> ends[2];
};

/// What depends on the box's volume V at most. Arrays hold A and B, each less what the other forces
/// add for the charges and types of `Species`.
struct AlchemicalConstants {
  /// The Coulomb energy is self + background / V.
  double self[2], background[2];
  /// Likewise for the mesh energy of the changes of charge.
  double change_self, change_background;
  /// The dispersion correction, times V.
  double dispersion_energy[2], dispersion_virial[2];
};

/// The values that kernels take as they are.
template <class Real>
struct AlchemicalFormulas {
  SoftCorePair<Real> soft_core;
  /// For pairs within the cutoff, and for 1-4 pairs.
  PlainPotentials<Real> listed, uncut;
  Real cutoff_squared;
  /// With the reaction field only if that acts on excluded pairs.
  ExactEwald<Real> exclusion;
  /// Ewald's splitting for the changes of charge, and the least distance for erf(splitting r) / r.
  Real change_splitting, min_distance_squared;
  AlchemicalConstants constants;
  /// The rows of the Lennard-Jones table. The last is for atoms with no such terms.
  int type_count;
};

template <class Real>
struct AlchemicalTables {
  /// `box` is the one that the mesh was chosen for. Forces stop growing inside the distance `core`.
  AlchemicalTables(const System& system, const std::optional<PmeParameters>& pme,
                   const std::optional<Box>& box, double core);

  AlchemicalFormulas<Real> formulas{};
  /// By id.
  std::vector<EndStateAtom<Real>> end_states;
  std::vector<AlchemicalRole> roles;
  std::vector<LjCoefficients<Real>> lj_table;
  /// The alchemical atoms, and for each its excluded partners in ascending order.
  std::vector<int> atoms, exclusion_starts{0}, excluded_partners;
  std::vector<AlchemicalExclusion<Real>> exclusions;
  std::vector<AlchemicalScaledPair<Real>> scaled_pairs;
  /// Sorted by kind.
  std::vector<PerturbedTerm> terms;
  /// Empty without PME. Of two opposite waves only one is listed.
  std::vector<ChargeChange<Real>> charge_changes;
  std::vector<Vec3<int>> waves;
};

}  // namespace roil::md
