#pragma once

// The Lennard-Jones potential c12 / r^12 - c6 / r^6, under each way of ending it at the cutoff.

#include "roil/md/state/math.hpp"
#include "roil/model/molecules/settings.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil::md {

/// What every pair potential gives. The force on the first atom is `force_over_r` (r1 - r2).
template <class Real>
struct PairResult {
  Real force_over_r, energy;
};

/// A distance, in the forms that potentials share.
template <class Real>
struct Distance {
  Real squared, inverse, inverse_squared;

  ROIL_INLINE static Distance from_squared(Real squared) {
    const Real inverse = inverse_sqrt(squared);
    return {squared, inverse, inverse * inverse};
  }
  ROIL_INLINE Real value() const { return squared * inverse; }
};

/// 6 c6 and 12 c12, as the force needs them.
template <class Real>
struct alignas(2 * sizeof(Real)) LjCoefficients {
  Real attraction, repulsion;

  static LjCoefficients from(LennardJones pair) { return {Real(6 * pair.c6), Real(12 * pair.c12)}; }
};

inline bool is_switched(LjModifier modifier) {
  return modifier != LjModifier::none && modifier != LjModifier::shift;
}

/// The plain potential, shifted by a constant.
template <class Real>
struct ShiftedLennardJones {
  /// What is subtracted from r^-6 and from r^-12.
  Real shift6 = 0, shift12 = 0;

  static ShiftedLennardJones from(const ForceSettings& settings) {
    if (settings.lj_modifier != LjModifier::shift) return {};
    return {Real(std::pow(settings.cutoff, -6)), Real(std::pow(settings.cutoff, -12))};
  }

  ROIL_INLINE PairResult<Real> operator()(Distance<Real> r, LjCoefficients<Real> c) const {
    const Real inverse6 = r.inverse_squared * r.inverse_squared * r.inverse_squared;
    return {(c.repulsion * inverse6 - c.attraction) * inverse6 * r.inverse_squared,
            c.repulsion * (inverse6 * inverse6 - shift12) * Real(1.0 / 12) -
                c.attraction * (inverse6 - shift6) * Real(1.0 / 6)};
  }
};

/// A force switch adds a t^2 + b t^3 to the force of each power of r, with t = max(r - start, 0)
/// (Steinbach and Brooks, J. Comput. Chem. 15, 667). Under any other modifier a and b are zero.
template <class Real>
struct ForceSwitchedLennardJones {
  struct ForceSwitch {
    Real a = 0, b = 0;
  };

  ShiftedLennardJones<Real> plain;
  Real start = 0;
  ForceSwitch switch6, switch12;

  static ForceSwitchedLennardJones from(const ForceSettings& settings) {
    ForceSwitchedLennardJones result{ShiftedLennardJones<Real>::from(settings),
                                     Real(settings.switch_from)};
    if (settings.lj_modifier != LjModifier::force_switch) return result;
    const double cutoff = settings.cutoff, width = cutoff - settings.switch_from;

    // The force of r^-n / n and its slope, and then the energy, all vanish at the cutoff.
    const auto fit = [&](int n, Real& shift) {
      const double force = std::pow(cutoff, -n - 1), slope = -(n + 1) * force / cutoff;
      const double a = (slope * width - 3 * force) / square(width);
      const double b = (2 * force - slope * width) / std::pow(width, 3);
      shift = std::pow(cutoff, -n) - n * std::pow(width, 3) * (a / 3 + b / 4 * width);
      return ForceSwitch{Real(a), Real(b)};
    };
    result.switch6 = fit(6, result.plain.shift6);
    result.switch12 = fit(12, result.plain.shift12);
    return result;
  }

  ROIL_INLINE Real beyond_start(Distance<Real> r) const {
    return greater<Real>(r.value() - start, 0);
  }

  ROIL_INLINE PairResult<Real> operator()(Distance<Real> r, LjCoefficients<Real> c) const {
    PairResult<Real> u = plain(r, c);
    const Real t = beyond_start(r);
    const Real a = c.repulsion * switch12.a - c.attraction * switch6.a;
    const Real b = c.repulsion * switch12.b - c.attraction * switch6.b;
    u.force_over_r += t * t * (a + b * t) * r.inverse;
    u.energy -= t * t * t * (a * Real(1.0 / 3) + b * Real(0.25) * t);
    return u;
  }
};

/// The potential under any modifier. A potential switch multiplies the energy by
/// 1 - 10 x^3 + 15 x^4 - 6 x^5, with x = t / (cutoff - start). CHARMM's multiplies it by
/// 1 - 3 x^2 + 2 x^3, with x = (r^2 - start^2) / (cutoff^2 - start^2).
template <class Real>
struct SwitchedLennardJones {
  ForceSwitchedLennardJones<Real> force_switched;
  Real inverse_width = 0, inverse_area = 0;

  static SwitchedLennardJones from(const ForceSettings& settings) {
    SwitchedLennardJones result{ForceSwitchedLennardJones<Real>::from(settings)};
    const double width = settings.cutoff - settings.switch_from;
    if (settings.lj_modifier == LjModifier::potential_switch) result.inverse_width = 1 / width;
    if (settings.lj_modifier == LjModifier::charmm_switch) {
      result.inverse_area = 1 / (width * (settings.cutoff + settings.switch_from));
    }
    return result;
  }

  ROIL_INLINE PairResult<Real> operator()(Distance<Real> r, LjCoefficients<Real> c) const {
    const PairResult<Real> u = force_switched(r, c);
    const Real t = force_switched.beyond_start(r), start = force_switched.start;
    if (inverse_area > 0) {
      const Real x = t * (t + 2 * start) * inverse_area, factor = 1 - x * x * (3 - 2 * x);
      return {u.force_over_r * factor + u.energy * 12 * x * (1 - x) * inverse_area,
              u.energy * factor};
    }
    const Real x = t * inverse_width;
    const Real factor = 1 - x * x * x * (10 - x * (15 - 6 * x));
    const Real descent = 30 * square(x * (1 - x)) * inverse_width;
    return {u.force_over_r * factor + u.energy * descent * r.inverse, u.energy * factor};
  }
};

}  // namespace roil::md
