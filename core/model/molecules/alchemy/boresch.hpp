#pragma once

// The six restraints that hold a ligand in its site while it is decoupled. Boresch et al., J. Phys.
// Chem. B 107, 9535 (2003).

#include <array>
#include <optional>
#include <vector>

#include "roil/model/molecules/frame.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil {

/// Each restraint has the energy k/2 (value - target)^2.
struct BoreschRestraints {
  /// The chain c, b, a, A, B, C: three atoms of the receptor, and then three of the ligand.
  std::array<int, 6> atoms;
  /// For the distance aA, the angles baA and aAB, and the dihedral angles cbaA, baAB and aABC.
  std::array<double, 6> targets, k;

  /// The six coordinates in `frame`.
  std::array<double, 6> measure(const Frame& frame) const;

  /// The free energy of releasing the decoupled ligand from these restraints into `volume`, where
  /// it turns freely. It is Boresch's equation 32, and is negative for any useful restraints.
  double release_free_energy(double kt, double volume = standard_volume) const;

  /// The terms whose force constants grow from zero with the restraint lambda.
  std::vector<PerturbedTerm> terms() const;

  /// Throws InputError if three atoms of the chain lie in a line, in `frame` or at the targets.
  void require_bent(const Topology& topology, const Frame& frame) const;

  /// In nm^3, for one molecule at 1 mol/L.
  static constexpr double standard_volume = 1.66053906717;
};

/// Finds the six among a topology's terms, if they are absent in one state and present in the
/// other.
std::optional<BoreschRestraints> find_boresch_restraints(const std::vector<PerturbedTerm>& terms);

}  // namespace roil
