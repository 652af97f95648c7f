#pragma once

// The short-range part of Coulomb's law, for a product of charges of one. A form that is `costly`
// is worth a branch to skip it beyond the cutoff.

#include <numbers>
#include <optional>

#include "roil/md/forces/pair/lennard_jones.hpp"

namespace roil::md {

/// The reaction field, 1 / r + curvature r^2 - offset, whose constants GROMACS calls k_rf and c_rf.
/// With zeros, it is Coulomb's law itself.
template <class Real>
struct FieldCoulomb {
  static constexpr bool costly = false;
  Real curvature = 0, offset = 0;

  static FieldCoulomb from(const ForceSettings& settings) {
    if (!settings.reaction_field) return {};
    const double inverse = 1 / settings.reaction_field->dielectric;
    const double share = (1 - inverse) / (2 + inverse);
    return {Real(share / std::pow(settings.cutoff, 3)), Real((1 + share) / settings.cutoff)};
  }

  ROIL_INLINE PairResult<Real> operator()(Distance<Real> r) const {
    return added_to(r, {r.inverse * r.inverse_squared, r.inverse});
  }
  ROIL_INLINE PairResult<Real> added_to(Distance<Real> r, PairResult<Real> u) const {
    return {u.force_over_r - 2 * curvature, u.energy + (curvature * r.squared - offset)};
  }
};

/// Ewald's real-space term erfc(splitting r) / r, plus any reaction field. With a splitting of zero
/// it equals FieldCoulomb, so it serves every method.
template <class Real>
struct ExactEwald {
  static constexpr bool costly = true;
  Real splitting;
  FieldCoulomb<Real> field;

  ROIL_INLINE PairResult<Real> operator()(Distance<Real> r) const {
    return with_screening(r, std::erfc(splitting * r.value()));
  }

  /// The same less 1 / r, for an excluded pair. It cancels what the PME mesh adds for the pair, or
  /// gives the pair its reaction field.
  ROIL_INLINE PairResult<Real> excluded(Distance<Real> r) const {
    return with_screening(r, -std::erf(splitting * r.value()));
  }

 private:
  ROIL_INLINE PairResult<Real> with_screening(Distance<Real> r, Real screening) const {
    const Real gaussian = 2 * std::numbers::inv_sqrtpi_v<Real> * splitting *
                          std::exp(-splitting * splitting * r.squared);
    const Real energy = screening * r.inverse;
    return field.added_to(r, {(energy + gaussian) * r.inverse_squared, energy});
  }
};

/// Ewald's real-space term without erfc and exp in the force. The long-range part of the force over
/// r is a fitted rational function of r^2, of degree 2 over 5. The energy is exact.
template <class Real>
struct FittedEwald {
  static constexpr bool costly = false;
  ExactEwald<Real> exact;
  /// Coefficients from the constant term up. The denominator's leading coefficient is one.
  Real numerator[3], denominator[5];

  ROIL_INLINE PairResult<Real> operator()(Distance<Real> r) const {
    const Real s = r.squared;
    const Real top = (numerator[2] * s + numerator[1]) * s + numerator[0];
    Real bottom = s + denominator[4];
    ROIL_UNROLL
    for (int k = 3; k >= 0; --k) bottom = bottom * s + denominator[k];
    return {r.inverse * r.inverse_squared - top * reciprocal(bottom), exact(r).energy};
  }
};

/// None if the fit would add more than a twentieth to the error of cutting the force off.
std::optional<FittedEwald<float>> fit_ewald(double splitting, double cutoff);

}  // namespace roil::md
