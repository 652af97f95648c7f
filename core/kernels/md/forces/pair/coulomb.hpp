#pragma once

#include <numbers>
#include <optional>

#include "roil/md/forces/pair/lennard_jones.hpp"

namespace roil::md {

// Each of these gives the short-range part of Coulomb's law for a product of charges of one.

/// 1 / r + curvature r^2 - offset: the reaction field, or with zeros Coulomb's law itself.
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

/// erfc(splitting r) / r, plus any reaction field. So it serves for every method.
template <class Real>
struct ExactEwald {
  static constexpr bool costly = true;
  Real splitting;
  FieldCoulomb<Real> field;

  ROIL_INLINE PairResult<Real> operator()(Distance<Real> r) const {
    return of_screening(r, std::erfc(splitting * r.value()));
  }

  /// The same less 1 / r, which takes an excluded pair's share out of the mesh or puts it in the
  /// field.
  ROIL_INLINE PairResult<Real> excluded(Distance<Real> r) const {
    return of_screening(r, -std::erf(splitting * r.value()));
  }

 private:
  ROIL_INLINE PairResult<Real> of_screening(Distance<Real> r, Real screening) const {
    const Real gaussian = 2 * std::numbers::inv_sqrtpi_v<Real> * splitting *
                          std::exp(-splitting * splitting * r.squared);
    const Real energy = screening * r.inverse;
    return field.added_to(r, {(energy + gaussian) * r.inverse_squared, energy});
  }
};

/// The same, with the mesh's share of the force as a rational function of r^2, of degree 2 over 5.
template <class Real>
struct FittedEwald {
  static constexpr bool costly = false;
  ExactEwald<Real> exact;
  /// From the constant up. The denominator's leading coefficient is one.
  Real numerator[3], denominator[5];

  ROIL_INLINE PairResult<Real> operator()(Distance<Real> r) const {
    const Real s = r.squared;
    const Real above = (numerator[2] * s + numerator[1]) * s + numerator[0];
    Real below = s + denominator[4];
    ROIL_UNROLL
    for (int k = 3; k >= 0; --k) below = below * s + denominator[k];
    return {r.inverse * r.inverse_squared - above * reciprocal(below), exact(r).energy};
  }
};

/// None if the fit would add more than a twentieth to the error of cutting the force off.
std::optional<FittedEwald<float>> fit_ewald(double splitting, double cutoff);

}  // namespace roil::md
