#pragma once

#include <numbers>

#include "roil/md/forces/bonded/dihedral.hpp"
#include "roil/md/forces/pair/coulomb.hpp"
#include "roil/md/state/cubic.hpp"
#include "roil/md/state/terms.hpp"

namespace roil::md {

// A listed term takes its atoms' positions relative to the first one, sets the forces on all but
// that first one, and adds to the energies. The topology's structs give each one's formula.

/// A bicubic patch: the cubics in psi that are the coefficients of the powers of phi.
template <class Real>
struct Patch {
  Cubic<Real> by_power[4];
};

/// One term of a periodic torsion.
template <class Real>
struct Wave {
  Real k, periodicity, phase;
};

/// What the terms share.
template <class Real>
struct TermContext {
  ExactEwald<Real> coulomb;
  /// Excluded atoms may coincide, where their mesh term is finite. 1-4 forces may have a soft core.
  Real closest_squared, core_squared;
  /// If not zero, FENE bonds with less slack stiffen no further, and never break.
  Real least_slack;
  const Patch<Real>* patches;
  const Wave<Real>* waves;
};

template <class Real, term::Index Term>
struct Spring {
  static constexpr int arity = 2;
  int atoms[arity];
  Real k, length;

  ROIL_INLINE void evaluate(const Vec3<Real>* r, Vec3<Real>* f, double* energy,
                            const TermContext<Real>& /*context*/) const {
    const Real distance = norm(r[1]), stretch = distance - length;
    f[1] = r[1] * (distance > 0 ? -k * stretch / distance : 0);
    energy[Term] += k / 2 * stretch * stretch;
  }
};

/// A spring between the positions as they are, where other terms take the nearest image.
template <class Real>
struct DirectSpring : Spring<Real, term::bond> {};

template <class Real>
struct FeneSpring {
  static constexpr int arity = 2;
  int atoms[arity];
  Real k, max_squared, epsilon, sigma_squared;

  /// At one, the bond has broken.
  ROIL_INLINE Real tautness(const Vec3<Real>* r) const { return norm_squared(r[1]) / max_squared; }

  ROIL_INLINE void evaluate(const Vec3<Real>* r, Vec3<Real>* f, double* energy,
                            const TermContext<Real>& context) const {
    const Real left = 1 - tautness(r), slack = greater(left, context.least_slack);
    const Real squared = norm_squared(r[1]);
    const Real sixth = square(sigma_squared) * sigma_squared;
    PairResult<Real> core{};
    if (square(squared) * squared < 2 * sixth) {
      core = ShiftedLennardJones<Real>{}({squared, 0, reciprocal(squared)},
                                         {24 * epsilon * sixth, 48 * epsilon * square(sixth)});
      core.energy += epsilon;
    }
    f[1] = r[1] * (core.force_over_r - k * reciprocal(slack));
    energy[term::bond] +=
        core.energy - k / 2 * max_squared * (std::log(slack) + (left - slack) / slack);
  }
};

/// k/2 (theta - angle)^2, or with `Cosine` k (1 + cos theta).
template <class Real, bool Cosine>
struct Hinge {
  static constexpr int arity = 3;
  int atoms[arity];
  Real k, angle;

  ROIL_INLINE void evaluate(const Vec3<Real>* r, Vec3<Real>* f, double* energy,
                            const TermContext<Real>& /*context*/) const {
    const Vec3<Real> u = -r[1], v = r[2] - r[1], normal = cross(u, v);
    Real torque_over_area = 0;
    if constexpr (Cosine) {
      torque_over_area = k * inverse_sqrt(norm_squared(u) * norm_squared(v));
      energy[term::angle] += k + torque_over_area * dot(u, v);
    } else {
      const Real area = norm(normal);
      // Unlike the arc cosine, this keeps its precision near a straight angle.
      const Real bend = std::atan2(area, dot(u, v)) - angle;
      energy[term::angle] += k / 2 * bend * bend;
      if (area == 0) return;
      torque_over_area = -k * bend * reciprocal(area);
    }
    f[2] = cross(normal, v) * (torque_over_area * reciprocal(norm_squared(v)));
    f[1] = cross(normal, u) * (torque_over_area * reciprocal(norm_squared(u))) - f[2];
  }
};

/// A function of one dihedral angle. `Shape` gives its value and slope, and names its term.
template <class Real, class Shape>
struct Twist {
  static constexpr int arity = 4;
  int atoms[arity];
  Shape shape;

  ROIL_INLINE void evaluate(const Vec3<Real>* r, Vec3<Real>* f, double* energy,
                            const TermContext<Real>& context) const {
    const Dihedral<Real> dihedral(r);
    const ValueAndSlope<Real> found = shape(dihedral.angle(), context);
    energy[Shape::index] += found.value;
    dihedral.add_forces(-found.slope, f);
  }
};

/// The sine and cosine of an angle of a few turns at most.
template <class Real>
struct Phase {
  Real sine, cosine;

  ROIL_INLINE explicit Phase(Real angle) {
#ifdef __CUDA_ARCH__
    // Unlike sincos, this needs no slow path for large angles.
    sincospi(angle * std::numbers::inv_pi_v<Real>, &sine, &cosine);
#else
    sine = std::sin(angle), cosine = std::cos(angle);
#endif
  }
};

template <class Real>
struct PeriodicShape {
  static constexpr term::Index index = term::torsion;
  int first_wave, end_wave;

  ROIL_INLINE ValueAndSlope<Real> operator()(Real angle, const TermContext<Real>& context) const {
    ValueAndSlope<Real> sum{};
    for (int place = first_wave; place < end_wave; ++place) {
      const Wave<Real> wave = context.waves[place];
      const Phase<Real> phase(wave.periodicity * angle - wave.phase);
      sum.value += wave.k * (1 + phase.cosine);
      sum.slope -= wave.k * wave.periodicity * phase.sine;
    }
    return sum;
  }
};

template <class Real>
struct HarmonicShape {
  static constexpr term::Index index = term::improper;
  Real k, rest;
  bool is_unsigned;

  ROIL_INLINE ValueAndSlope<Real> operator()(Real angle,
                                             const TermContext<Real>& /*context*/) const {
    const Real off = is_unsigned ? std::abs(angle) - rest : angle_between(angle, rest);
    return {k / 2 * off * off, is_unsigned && angle < 0 ? -k * off : k * off};
  }
};

template <class Real>
struct PolynomialShape {
  static constexpr term::Index index = term::rb_torsion;
  Real coefficients[6];

  ROIL_INLINE ValueAndSlope<Real> operator()(Real angle,
                                             const TermContext<Real>& /*context*/) const {
    const Phase<Real> wave(angle);
    Real value = 0, slope = 0;
    ROIL_UNROLL
    for (int n = 5; n >= 0; --n) {
      slope = value - slope * wave.cosine;
      value = coefficients[n] - value * wave.cosine;
    }
    return {value, slope * wave.sine};
  }
};

template <class Real>
struct MappedTwists {
  static constexpr int arity = 5;
  int atoms[arity];
  int first_patch, size;

  ROIL_INLINE void evaluate(const Vec3<Real>* r, Vec3<Real>* f, double* energy,
                            const TermContext<Real>& context) const {
    constexpr Real pi = std::numbers::pi_v<Real>;
    const Dihedral<Real> phi(r), psi(r + 1);
    const Real per_radian = Real(size) / (2 * pi);
    const Knot<Real> row(phi.angle() + pi, per_radian, size),
        column(psi.angle() + pi, per_radian, size);
    const Patch<Real>& patch = context.patches[first_patch + row.interval * size + column.interval];
    Cubic<Real> along{}, across{};
    ROIL_UNROLL
    for (int k = 0; k < 4; ++k) {
      const ValueAndSlope<Real> coefficient = patch.by_power[k](column.fraction);
      along.c[k] = coefficient.value, across.c[k] = coefficient.slope;
    }
    const ValueAndSlope<Real> found = along(row.fraction);
    energy[term::cmap] += found.value;
    phi.add_forces(-found.slope * per_radian, f);
    psi.add_forces(-across(row.fraction).value * per_radian, f + 1);
  }
};

/// Two atoms with no term of their own.
struct Unbonded {
  static constexpr int arity = 2;
  int atoms[arity];

  template <class Real>
  ROIL_INLINE void evaluate(const Vec3<Real>* /*r*/, Vec3<Real>* /*f*/, double* /*energy*/,
                            const TermContext<Real>& /*context*/) const {}
};

/// Of a pair that the pair list leaves out: its 1-4 terms, and its part in the mesh or the field.
template <class Real>
struct Exclusion {
  LjCoefficients<Real> scaled_lj;
  Real scaled_charges, mesh_charges;
};

/// A term, and the exclusion between its first and last atoms. The kernel is bound by its loads
/// and atomic sums, and this way an exclusion needs none of its own.
template <class Real, class Term>
struct WithEnds : Term {
  Exclusion<Real> ends;

  ROIL_INLINE void evaluate(const Vec3<Real>* r, Vec3<Real>* f, double* energy,
                            const TermContext<Real>& context) const {
    Term::evaluate(r, f, energy, context);
    constexpr int last = Term::arity - 1;
    const Real squared = norm_squared(r[last]);
    Real force_over_r = 0;
    if (ends.mesh_charges != 0) {
      const PairResult<Real> mesh = context.coulomb.excluded(
          Distance<Real>::from_squared(greater(squared, context.closest_squared)));
      force_over_r = ends.mesh_charges * mesh.force_over_r;
      energy[term::coulomb] += ends.mesh_charges * mesh.energy;
    }
    const auto d = Distance<Real>::from_squared(greater(squared, context.core_squared));
    const PairResult<Real> lj = ShiftedLennardJones<Real>{}(d, ends.scaled_lj);
    const Real coulomb = ends.scaled_charges * d.inverse;
    f[last] += r[last] * (force_over_r + lj.force_over_r + coulomb * d.inverse_squared);
    energy[term::lj14] += lj.energy;
    energy[term::coulomb14] += coulomb;
  }
};

template <class Real>
using PeriodicTwist = WithEnds<Real, Twist<Real, PeriodicShape<Real>>>;
template <class Real>
using PolynomialTwist = WithEnds<Real, Twist<Real, PolynomialShape<Real>>>;
template <class Real>
using HarmonicHinge = WithEnds<Real, Hinge<Real, false>>;
template <class Real>
using ExcludedPair = WithEnds<Real, Unbonded>;

}  // namespace roil::md
