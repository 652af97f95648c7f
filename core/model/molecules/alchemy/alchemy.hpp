#pragma once

// An alchemical Hamiltonian: all that differs between a system's states A and B, and the states on
// the way between them. docs/mdsim/alchemy.md has the formulas.

#include <array>
#include <optional>
#include <vector>

#include "roil/model/molecules/alchemy/boresch.hpp"
#include "roil/model/molecules/alchemy/lambdas.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil {

/// Keeps the energy finite where an atom appears or vanishes. It acts on pairs that lack repulsion
/// in either state.
struct SoftCore {
  enum class Type { beutler, gapsys };

  Type type = Type::beutler;
  /// For pairs that have no sigma of their own.
  double sigma = 0.3;
  /// Beutler's: r^6 becomes r^6 + alpha sigma^6 lambda^power, for charges too if `coulomb` is set.
  double alpha = 0.5;
  int power = 1;
  bool coulomb = false;
  /// Gapsys's: the scales of the distances inside which the forces are linear.
  double vdw_scale = 0.85, coulomb_scale = 0.3;

  bool softens_vdw() const { return type == Type::beutler ? alpha > 0 : vdw_scale > 0; }
  bool softens_coulomb() const {
    return type == Type::beutler ? coulomb && alpha > 0 : coulomb_scale > 0;
  }
};

/// An atom whose nonbonded terms change. Arrays of two hold state A and state B.
struct AlchemicalAtom {
  static constexpr int no_type = -1, no_molecule = -1;

  int atom;
  std::array<double, 2> charge;
  /// A row of the topology's Lennard-Jones table, or `no_type` for no such terms.
  std::array<int, 2> type;
  /// Pairs within a molecule that has a number here are in `Alchemy::whole_pairs`, or excluded.
  int whole_molecule = no_molecule;
};

struct Alchemy {
  /// In ascending order. Their charges and types here take the place of the topology's.
  std::vector<AlchemicalAtom> atoms;
  /// The 1-4 pairs and the bonded terms that change. The topology no longer has these.
  std::vector<PerturbedPair> scaled_pairs;
  std::vector<PerturbedTerm> terms;
  /// The pairs within decoupled molecules, which act in full and with no cutoff in every state.
  std::vector<ScaledPair> whole_pairs;
  SoftCore soft_core;
  /// Those among `terms`, if any.
  std::optional<BoreschRestraints> boresch;

  std::vector<Lambdas> states{{}};
  /// The state that a new context is in.
  int first_state = 0;
};

/// What differs between the states A and B.
struct AlchemicalChanges {
  /// For each of `Lambdas::names`, whether the energy depends on it.
  std::array<bool, Lambdas::count> depends_on{};
  /// Whether some atom has repulsion in state B alone, and whether some has it in state A alone.
  bool atoms_appear = false, atoms_vanish = false;
};

AlchemicalChanges find_changes(const Alchemy& alchemy, const Topology& topology);

/// Throws InputError if a state leaves a charge on an atom whose repulsion is soft or gone, and
/// gives the charge no soft core. Opposite charges would fall into it.
void require_shielded_charges(const Alchemy& alchemy, const Topology& topology);

}  // namespace roil
