#pragma once

// What the bonded kernels share: settings, tables, and the functions that a potential of the model
// can't call itself because they use the GPU's intrinsics.

#include <cmath>
#include <numbers>

#include "roil/md/forces/pair/coulomb.hpp"
#include "roil/md/state/cubic.hpp"
#include "roil/model/molecules/bonded/periodic_torsion.hpp"

namespace roil::md {

/// A bicubic polynomial: for each power of phi, its coefficient as a cubic in psi.
template <class Real>
struct BicubicPatch {
  Cubic<Real> by_power[4];
};

template <class Real>
struct SineAndCosine {
  Real sine, cosine;
};

template <class Real>
struct BondedContext {
  ExactEwald<Real> coulomb;
  /// The mesh term of an excluded pair is taken at no less than this squared distance, since
  /// excluded atoms may coincide.
  Real min_distance_squared;
  /// Inside this squared distance, 1-4 forces stop growing.
  Real core_squared;
  /// Positive while overlaps are being removed. A FENE bond then stops stiffening where
  /// 1 - (r / max_length)^2 falls below this, and may pass its limit.
  Real min_slack;
  const BicubicPatch<Real>* cmap_patches;
  const PeriodicTorsion::Potential<Real>* torsion_cosines;

  ROIL_INLINE static Real reciprocal(Real x) { return md::reciprocal(x); }

  /// For an angle of a few turns at most.
  ROIL_INLINE static SineAndCosine<Real> sine_and_cosine(Real angle) {
#ifdef __CUDA_ARCH__
    // Unlike sincos, sincospi needs no slow path for large angles.
    SineAndCosine<Real> result;
    sincospi(angle * std::numbers::inv_pi_v<Real>, &result.sine, &result.cosine);
    return result;
#else
    return {std::sin(angle), std::cos(angle)};
#endif
  }

  /// The repulsion of Weeks, Chandler and Andersen: the Lennard-Jones potential up to its minimum
  /// at 2^(1/6) sigma, shifted so that it ends at zero.
  ROIL_INLINE static PairResult<Real> wca(Real r_squared, Real epsilon, Real sigma_squared) {
    const Real sigma6 = square(sigma_squared) * sigma_squared;
    PairResult<Real> result{};
    if (square(r_squared) * r_squared < 2 * sigma6) {
      result = ShiftedLennardJones<Real>{}({r_squared, 0, reciprocal(r_squared)},
                                           {24 * epsilon * sigma6, 48 * epsilon * square(sigma6)});
      result.energy += epsilon;
    }
    return result;
  }
};

}  // namespace roil::md
