#pragma once

// The energy of a pair between the states A and B, with the soft core of Beutler et al., Chem.
// Phys. Lett. 222, 529 (1994), or of Gapsys et al., J. Chem. Theory Comput. 8, 2373 (2012).

#include <cmath>

#include "roil/md/forces/pair/coulomb.hpp"

namespace roil::md {

/// A pair in one of the two end states. The charges include Coulomb's constant.
template <class Real>
struct EndStatePair {
  LjCoefficients<Real> lj;
  Real charges;
};

/// The potentials that a soft core is put into.
template <class Real>
struct PlainPotentials {
  SwitchedLennardJones<Real> lennard_jones;
  FieldCoulomb<Real> coulomb;
  /// The softened distances at which they end. PME's 1 / r is cut at the true distance instead.
  Real lj_cutoff_squared, coulomb_cutoff_squared;
  /// Gapsys's linear forces start no further out than these.
  Real lj_linear_limit, coulomb_linear_limit;
};

template <class Real>
struct SoftResult {
  Real force_over_r, energy;
  /// The energy's derivative by lambda.
  Real slope;
};

/// A pair has the energy (1 - lambda) V_A + lambda V_B. Each V gets softer as its state fades,
/// which is to say as `fade`, one less its weight, goes from 0 to 1.
template <class Real>
struct SoftCorePair {
  bool is_gapsys;
  int power;
  /// Beutler's alpha, or Gapsys's scale. Zero leaves the potential as it is.
  Real vdw_scale, coulomb_scale;
  /// sigma^6 for a pair that has none, and the least for any pair.
  Real default_sigma6, least_sigma6;
  Real inverse_coulomb_constant;
  /// Inside these squared distances the potentials stop growing, so that they stay finite.
  Real lj_floor, coulomb_floor;

  /// Without `WithSlope`, a state that has no weight is skipped, and the slope is meaningless.
  template <bool WithSlope>
  ROIL_INLINE SoftResult<Real> lennard_jones(Real r_squared, const EndStatePair<Real> (&ends)[2],
                                             Real lambda,
                                             const PlainPotentials<Real>& plain) const {
    const Real scale = repels_always(ends) ? 0 : vdw_scale;
    return mix<WithSlope>(ends, lambda, [&](const EndStatePair<Real>& end, Real fade) {
      if (end.lj.attraction == 0 && end.lj.repulsion == 0) return SoftResult<Real>{};
      Real radius_squared = r_squared;
      const Softening softening =
          is_gapsys
              ? gapsys(radius_squared, scale * sixth_root(Real(26.0 / 7) * sigma6(end) * fade),
                       plain.lj_linear_limit, fade)
              : beutler(radius_squared, scale * sigma6(end), fade);
      if (radius_squared >= plain.lj_cutoff_squared) return SoftResult<Real>{};
      const auto r = Distance<Real>::from_squared(greater(radius_squared, lj_floor));
      const Real inverse6 = r.inverse_squared * square(r.inverse_squared);
      const Real twelve = end.lj.repulsion * inverse6 * inverse6,
                 six = end.lj.attraction * inverse6;
      return soften(r_squared, r, softening, plain.lennard_jones(r, end.lj), 13 * twelve - 7 * six,
                    56 * six - 182 * twelve);
    });
  }

  template <bool WithSlope>
  ROIL_INLINE SoftResult<Real> coulomb(Real r_squared, const EndStatePair<Real> (&ends)[2],
                                       Real lambda, const PlainPotentials<Real>& plain) const {
    const Real scale = repels_always(ends) ? 0 : coulomb_scale;
    return mix<WithSlope>(ends, lambda, [&](const EndStatePair<Real>& end, Real fade) {
      const Real q = end.charges;
      if (q == 0) return SoftResult<Real>{};
      Real radius_squared = r_squared;
      const Softening softening =
          is_gapsys
              ? gapsys(radius_squared,
                       scale * sixth_root(fade) * (1 + std::abs(q) * inverse_coulomb_constant),
                       plain.coulomb_linear_limit, fade)
              : beutler(radius_squared, scale * sigma6(end), fade);
      if (radius_squared >= plain.coulomb_cutoff_squared) return SoftResult<Real>{};
      const auto r = Distance<Real>::from_squared(greater(radius_squared, coulomb_floor));
      const PairResult<Real> unit = plain.coulomb(r);
      return soften(r_squared, r, softening, {q * unit.force_over_r, q * unit.energy},
                    2 * q * (r.inverse + plain.coulomb.curvature * r.squared), -6 * q * r.inverse);
    });
  }

 private:
  /// How the radius R at which a potential is evaluated differs from the distance r.
  struct Softening {
    bool is_soft;
    /// For Beutler, the derivative of R^6 by the fade. For Gapsys, that of ln R^6.
    Real rate;
  };

  ROIL_INLINE static bool repels_always(const EndStatePair<Real> (&ends)[2]) {
    return ends[0].lj.repulsion > 0 && ends[1].lj.repulsion > 0;
  }

  ROIL_INLINE Real sigma6(const EndStatePair<Real>& end) const {
    if (!(end.lj.attraction > 0 && end.lj.repulsion > 0)) return default_sigma6;
    return greater(end.lj.repulsion * reciprocal(2 * end.lj.attraction), least_sigma6);
  }

  ROIL_INLINE static Real sixth_root(Real x) { return std::sqrt(std::cbrt(x)); }

  /// `of_state(end, fade)` gives V, with its slope by the fade.
  template <bool WithSlope, class OfState>
  ROIL_INLINE static SoftResult<Real> mix(const EndStatePair<Real> (&ends)[2], Real lambda,
                                          const OfState& of_state) {
    SoftResult<Real> sum{};
    ROIL_UNROLL
    for (int end = 0; end < 2; ++end) {
      const Real weight = end == 0 ? 1 - lambda : lambda, fade = end == 0 ? lambda : 1 - lambda;
      if (!WithSlope && weight == 0) continue;
      const SoftResult<Real> part = of_state(ends[end], fade);
      sum.force_over_r += weight * part.force_over_r;
      sum.energy += weight * part.energy;
      sum.slope += (end == 0 ? 1 : -1) * (weight * part.slope - part.energy);
    }
    return sum;
  }

  /// R^6 = r^6 + size fade^power.
  ROIL_INLINE Softening beutler(Real& radius_squared, Real size, Real fade) const {
    const Real offset = size * (power == 1 ? fade : fade * fade);
    if (offset > 0) radius_squared = std::cbrt(radius_squared * square(radius_squared) + offset);
    return {offset > 0, power == 1 ? size : 2 * size * fade};
  }

  /// Inside R, which grows as fade^(1/6), the potential is its Taylor series of second order at R.
  ROIL_INLINE static Softening gapsys(Real& radius_squared, Real radius, Real limit, Real fade) {
    const Real start_squared = square(lesser(radius, limit));
    if (!(radius_squared < start_squared)) return {false, 0};
    radius_squared = start_squared;
    return {true, radius < limit ? reciprocal(fade) : 0};
  }

  /// From the plain potential `u` at `radius`, and its derivatives R^2 V'' and R^3 V''' there.
  ROIL_INLINE SoftResult<Real> soften(Real r_squared, Distance<Real> radius, Softening softening,
                                      PairResult<Real> u, Real second, Real third) const {
    if (!is_gapsys) {
      const Real scaled = u.force_over_r * square(radius.inverse_squared);
      return {softening.is_soft ? scaled * square(r_squared) : u.force_over_r, u.energy,
              softening.rate > 0 ? scaled * softening.rate * Real(-1.0 / 6) : 0};
    }
    if (!softening.is_soft) return {u.force_over_r, u.energy, 0};
    const auto r = Distance<Real>::from_squared(greater(r_squared, coulomb_floor));
    const Real x = r.value() * radius.inverse - 1, first = -u.force_over_r * radius.squared;
    return {-(first + second * x) * radius.inverse * r.inverse,
            u.energy + x * (first + second * x / 2), third * x * x * softening.rate / 12};
  }
};

}  // namespace roil::md
