#pragma once

// The nonbonded terms of pairs that the pair list leaves out, which the bonded kernel computes.

#include "roil/md/forces/bonded/bonded_context.hpp"
#include "roil/md/state/terms.hpp"

namespace roil::md {

/// Charge products include the Coulomb constant.
template <class Real>
struct ExclusionParameters {
  /// The pair's 1-4 terms.
  LjCoefficients<Real> scaled_lj;
  Real scaled_charges;
  /// The product whose share is taken out of the PME sum, or added to the reaction field.
  Real mesh_charges;
};

/// A kernel term together with the exclusion between its first and last atoms. The kernel is bound
/// by its loads and atomic sums, and this way the exclusion needs none of its own.
template <class Real, class Term>
struct WithExclusion : Term {
  ExclusionParameters<Real> exclusion;

  ROIL_INLINE void evaluate(const Vec3<Real>* r, Vec3<Real>* f, double* energy,
                            const BondedContext<Real>& context) const {
    Term::evaluate(r, f, energy, context);
    constexpr int last = Term::arity - 1;
    const Real squared = norm_squared(r[last]);
    Real force_over_r = 0;
    if (exclusion.mesh_charges != 0) {
      const Real clamped = greater(squared, context.min_distance_squared);
      const PairResult<Real> mesh = context.coulomb.excluded(Distance<Real>::from_squared(clamped));
      force_over_r = exclusion.mesh_charges * mesh.force_over_r;
      // Closer than that, as for a site on its parent, the energy is a parabola in the distance.
      energy[term::coulomb] +=
          exclusion.mesh_charges * mesh.energy + force_over_r * (clamped - squared) / 2;
    }
    const auto d = Distance<Real>::from_squared(greater(squared, context.core_squared));
    const PairResult<Real> lj = ShiftedLennardJones<Real>{}(d, exclusion.scaled_lj);
    const Real coulomb = exclusion.scaled_charges * d.inverse;
    f[last] += r[last] * (force_over_r + lj.force_over_r + coulomb * d.inverse_squared);
    energy[term::lj14] += lj.energy;
    energy[term::coulomb14] += coulomb;
  }
};

/// Two atoms with no bonded term between them.
struct BarePair {
  using Source = BarePair;
  static constexpr int arity = 2;
  int atoms[arity];

  template <class Real>
  ROIL_INLINE void evaluate(const Vec3<Real>* /*r*/, Vec3<Real>* /*f*/, double* /*energy*/,
                            const BondedContext<Real>& /*context*/) const {}
};

/// An exclusion that no angle or torsion carries along.
template <class Real>
using ExcludedPair = WithExclusion<Real, BarePair>;

}  // namespace roil::md
