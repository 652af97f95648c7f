#pragma once

// What few force fields add to the Lennard-Jones potential within the cutoff: the real-space part
// of Lennard-Jones PME, and the -c4 / r^4 of the 12-6-4 potential.

#include <optional>

#include "roil/md/forces/pair/lennard_jones.hpp"

namespace roil::md {

template <class Real>
struct alignas(2 * sizeof(Real)) ExtraCoefficients {
  /// The c6 that the mesh gives the pair, which is zero without Lennard-Jones PME.
  Real mesh_c6, c4;
};

/// The smooth part of r^-6, which the mesh sums: (1 - g) / r^6, where g = e^-y (1 + y + y^2 / 2)
/// and y = (splitting r)^2.
template <class Real>
struct SmoothDispersion {
  Real splitting_squared;

  ROIL_INLINE PairResult<Real> operator()(Real r_squared) const {
    const Real y = splitting_squared * r_squared, gaussian = std::exp(-y);
    // This is e^-y times the sum of y^(k - 4) / k! from k = 4 on. Its closed form cancels near
    // zero.
    Real tail = 1;
    if (y < 1) {
      for (int k = 20; k > 4; --k) tail = 1 + tail * y * (Real(1) / k);
      tail *= gaussian / 24;
    } else {
      tail = (1 - gaussian * (1 + y * (1 + y * (3 + y) / 6))) / square(y * y);
    }
    const Real sixth = square(splitting_squared) * splitting_squared;
    return {6 * sixth * splitting_squared * tail, sixth * (gaussian / 6 + y * tail)};
  }

  /// g, the share of r^-6 that the mesh leaves out.
  Real remainder(Real r) const { return 1 - (*this)(r * r).energy * std::pow(r, 6); }
};

/// The splitting at which the remainder at the cutoff is that of the settings. Zero without
/// Lennard-Jones PME.
double dispersion_splitting(const ForceSettings& settings);

/// For the kernels that have no such terms.
template <class Real>
struct NoExtraTerms {};

template <class Real>
struct ExtraTerms {
  SmoothDispersion<Real> mesh;
  /// What is subtracted from the mesh's part and from r^-4.
  Real mesh_shift = 0, shift4 = 0;

  static ExtraTerms from(const ForceSettings& settings) {
    const SmoothDispersion<double> exact{square(dispersion_splitting(settings))};
    const SmoothDispersion<Real> mesh{Real(exact.splitting_squared)};
    if (settings.lj_modifier != LjModifier::shift) return {mesh};
    const double squared = square(settings.cutoff);
    return {mesh, Real(exact(squared).energy), Real(1 / square(squared))};
  }

  ROIL_INLINE PairResult<Real> inverse_fourth(Distance<Real> r, Real c4) const {
    const Real inverse4 = square(r.inverse_squared);
    return {-4 * c4 * (inverse4 * r.inverse_squared), c4 * (shift4 - inverse4)};
  }

  /// It cancels what the mesh adds for the pair.
  ROIL_INLINE PairResult<Real> operator()(Distance<Real> r, ExtraCoefficients<Real> c) const {
    const PairResult<Real> u = inverse_fourth(r, c.c4);
    if (c.mesh_c6 == 0) return u;
    const PairResult<Real> smooth = mesh(r.squared);
    return {u.force_over_r + c.mesh_c6 * smooth.force_over_r,
            u.energy + c.mesh_c6 * (smooth.energy - mesh_shift)};
  }
};

/// The same without exp in the force. The mesh's force over r is one over a fitted polynomial in
/// r^2. The energy is exact.
template <class Real>
struct FittedExtraTerms {
  static constexpr int degree = 6;
  ExtraTerms<Real> exact;
  /// From the constant term up.
  Real denominator[degree + 1];

  ROIL_INLINE PairResult<Real> operator()(Distance<Real> r, ExtraCoefficients<Real> c) const {
    Real bottom = denominator[degree];
    ROIL_UNROLL
    for (int k = degree - 1; k >= 0; --k) bottom = bottom * r.squared + denominator[k];
    return {exact.inverse_fourth(r, c.c4).force_over_r + c.mesh_c6 * reciprocal(bottom),
            exact(r, c).energy};
  }
};

/// None if the fit's relative error exceeds the remainder at the cutoff.
std::optional<FittedExtraTerms<float>> fit_extra_terms(const ForceSettings& settings);

}  // namespace roil::md
