#pragma once

// The terms of the equations that need no transform: diffusion and forcing.

#include "roil/flow/spectral/modes/local_modes.hpp"

namespace roil::spectral {

template <class Real>
struct Diffusion {
  Real diffusivity, hyperviscosity;
  int order;

  /// The rate of decay, D k² + ν_h k^(2 order).
  ROIL_INLINE Real rate(Vec3<Real> wave) const {
    Real power = hyperviscosity;
    for (int k = 0; k < order; ++k) power *= norm_squared(wave);
    return diffusivity * norm_squared(wave) + power;
  }
};

/// All that drives the fields, except for the nonlinear terms and the pressure.
template <class Real>
struct Forcing {
  LocalModes local;
  /// The prescribed acceleration and sources, by field. Its data is null if there are none.
  ModeFields<Real> prescribed;
  Vec3<Real> acceleration, buoyancy;
  bool is_buoyant;
  /// Of the forced band, in which the force is `power` u / Σ |u|².
  Real power, lowest_squared, highest_squared;
  /// That sum, which is twice the energy in the band.
  const double* band_squares;

  ROIL_INLINE bool is_in_band(Vec3<int> n) const {
    const Real squared = norm_squared(local.modes.wavevector<Real>(n));
    return squared > 0 && squared >= lowest_squared && squared <= highest_squared;
  }

  /// The forcing of one mode of one field.
  ROIL_INLINE Complex<Real> on(int field, int index, Vec3<int> n, ModeFields<Real> state) const {
    Complex<Real> sum = prescribed.data ? prescribed(field, index) : Complex<Real>{};
    if (field >= 3) return sum;
    if (n.x == 0 && n.y == 0 && n.z == 0) sum.real += acceleration[field];
    if (is_buoyant) sum = sum + state(3, index) * buoyancy[field];
    if (power > 0 && is_in_band(n)) sum = sum + state(field, index) * Real(power / *band_squares);
    return sum;
  }
};

/// Sums `Forcing::band_squares`, over the modes from `first` on.
template <class Real>
struct SumBand {
  Forcing<Real> forcing;
  ModeFields<Real> state;
  int first;

  ROIL_HD void operator()(int index, double& sum) const {
    index += first;
    const Vec3<int> n = forcing.local.numbers(index);
    if (!forcing.is_in_band(n)) return;
    for (int axis = 0; axis < 3; ++axis)
      sum += forcing.local.modes.multiplicity(n) *
             inner_product(state(axis, index), state(axis, index));
  }
};

}  // namespace roil::spectral
