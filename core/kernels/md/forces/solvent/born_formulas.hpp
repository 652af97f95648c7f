#pragma once

// The formulas of generalised Born: the integrals that give an atom's Born radius, and Still's
// energy of two charges in terms of those radii.

#include "roil/md/state/cubic.hpp"
#include "roil/model/molecules/solvent/generalized_born.hpp"

namespace roil::md {

/// The integral of x^-4 / (4 pi) over a sphere of radius `s` at the distance `r`, outside the
/// atom's own `inner` radius, and its derivative by r.
template <class Real>
ROIL_INLINE ValueAndSlope<Real> descreening(Real r, Real inverse_r, Real inner, Real s) {
  const Real upper = r + s;
  if (upper <= inner) return {};
  const Real gap = std::abs(r - s), lower = greater(inner, gap);
  const Real l = reciprocal(lower), u = reciprocal(upper), logarithm = std::log(lower * u);
  const Real squares = u * u - l * l, ratio = square(s * inverse_r);
  // The last term is for an atom that lies wholly inside the sphere.
  const Real value = (l - u + r * (1 - ratio) * squares / 4 + logarithm * inverse_r / 2) / 2 +
                     (s - r > inner ? reciprocal(inner) - l : 0);
  // The integrand vanishes at the sphere's ends, so the limits' own slopes drop out.
  return {value, (1 + ratio) * squares / 8 - logarithm * square(inverse_r) / 4};
}

/// Beyond this many times its radius, a sphere's integral is its series to single precision.
constexpr int distant_in_radii = 5;

/// The same for a distant sphere, as a series in (s / r)^2. It needs no logarithm, and doesn't lose
/// digits as the closed form does there.
template <class Real>
ROIL_INLINE ValueAndSlope<Real> distant_descreening(Real inverse_r, Real s) {
  const Real ratio = s * inverse_r, x = ratio * ratio, leading = ratio * x * inverse_r;
  // Term k is k / (2k + 1) x^(k - 1), and goes with r^-(2k + 2).
  const auto coefficient = [](int k) { return Real(k) / (2 * k + 1); };
  Real value = coefficient(5), slope = 12 * coefficient(5);
  ROIL_UNROLL
  for (int k = 4; k > 0; --k) {
    value = value * x + coefficient(k);
    slope = slope * x + (2 * k + 2) * coefficient(k);
  }
  return {leading * value, -leading * inverse_r * slope};
}

template <class Real>
ROIL_INLINE ValueAndSlope<Real> neck_integral(const BornNeck<Real>& neck, Real r) {
  if (r > neck.reach) return {};
  constexpr Real per_angstrom = 10;
  const Real x = (r - neck.position) * per_angstrom, x4 = square(x * x);
  const Real falloff = reciprocal(1 + x * x * (1 + Real(0.3) * x4));
  const Real value = neck.height * falloff;
  return {value, -value * falloff * per_angstrom * x * (2 + Real(1.8) * x4)};
}

/// The Born radius, and its derivative by the integral.
template <class Real>
ROIL_INLINE ValueAndSlope<Real> born_radius(const BornAtom<Real>& atom, Real integral,
                                            bool rescales) {
  if (!rescales) {
    // Overlapping spheres count twice, so the integral of a buried atom can pass its limit. Amber
    // then takes 3 nm.
    const Real inverse = 1 / atom.inner_radius - integral;
    return inverse <= 0 ? ValueAndSlope<Real>{3, 0}
                        : ValueAndSlope<Real>{1 / inverse, 1 / square(inverse)};
  }
  const Real p = integral * atom.inner_radius;
  const Real t = std::tanh(p * (atom.alpha - p * (atom.beta - p * atom.gamma)));
  const Real radius = 1 / (1 / atom.inner_radius - t / atom.radius);
  return {radius, square(radius) * (1 - t * t) * atom.inner_radius / atom.radius *
                      (atom.alpha - p * (2 * atom.beta - 3 * p * atom.gamma))};
}

/// exp(x) for x <= 0. In single precision on the GPU its error is below 2e-7 of exp(0).
template <class Real>
ROIL_INLINE Real decaying_exp(Real x) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == sizeof(float)) return __expf(x);
#endif
  return std::exp(x);
}

/// E = -q1 q2 (1 - dielectric_ratio exp(-kappa f)) / f, with f^2 = r^2 + P exp(-r^2 / (4 P)) and P
/// the product of the Born radii (Still et al., J. Am. Chem. Soc. 112, 6127 (1990)).
template <class Real, bool WithSalt>
struct StillPair {
  Real energy;
  /// -dE/dr over r, and dE/dP.
  Real force_over_r, by_product;

  ROIL_INLINE StillPair(Real charges, Real r_squared, Real product, Real inverse_product,
                        Real dielectric_ratio, [[maybe_unused]] Real kappa) {
    const Real exponent = r_squared * inverse_product / 4, damping = decaying_exp(-exponent);
    const Real f_squared = r_squared + product * damping, inverse_f = inverse_sqrt(f_squared);
    const Real coulomb = charges * inverse_f;
    // dE/df over f.
    Real slope = -square(inverse_f);
    if constexpr (WithSalt) {
      const Real kappa_f = kappa * f_squared * inverse_f;
      const Real outside = dielectric_ratio * decaying_exp(-kappa_f);
      energy = coulomb * (outside - 1);
      slope *= energy + coulomb * outside * kappa_f;
    } else {
      energy = coulomb * (dielectric_ratio - 1);
      slope *= energy;
    }
    force_over_r = slope * (damping / 4 - 1);
    by_product = slope * damping * (1 + exponent) / 2;
  }
};

}  // namespace roil::md
