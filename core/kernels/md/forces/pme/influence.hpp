#pragma once

#include <numbers>

#include "roil/md/state/cell.hpp"

namespace roil::md {

/// The Fourier transform of the smooth part of -r^-6, over splitting^3, and its derivative by b^2.
/// Here b = pi m / splitting (Essmann et al., J. Chem. Phys. 103, 8577).
template <class Real>
struct DispersionTransform {
  Real value, slope;

  ROIL_INLINE explicit DispersionTransform(Real b_squared) {
    constexpr Real root_pi = 1 / std::numbers::inv_sqrtpi, factor = std::numbers::pi * root_pi;
    const Real b = std::sqrt(b_squared), gaussian = std::exp(-b_squared);
    slope = factor * (gaussian - root_pi * b * std::erfc(b));
    value = (2 * b_squared * slope - factor * gaussian) / 3;
  }
};

/// PME's influence function: the factor that turns a Fourier mode m of the grid's charges into that
/// of the potential. For Coulomb's law it is exp(-(pi m / splitting)^2) / (pi V m^2), times the
/// deconvolution.
template <class Real>
struct Influence {
  const Cell<Real>* cell;
  Vec3<int> size;
  Real decay;  ///< (pi / splitting)^2.
  /// The factors that undo the splines' smoothing, along x, then y, then z.
  const Real* deconvolution;
  /// For Lennard-Jones PME, splitting^3. Otherwise zero.
  Real dispersion_scale = 0;

  ROIL_INLINE Real inverse_volume() const {
    return cell->reciprocal[0].x * cell->reciprocal[1].y * cell->reciprocal[2].z;
  }

  ROIL_INLINE Vec3<Real> wave_vector(Vec3<int> index) const {
    const auto centred = [](int k, int period) { return Real(2 * k <= period ? k : k - period); };
    return cell->reciprocal[0] * centred(index.x, size.x) +
           cell->reciprocal[1] * centred(index.y, size.y) +
           cell->reciprocal[2] * centred(index.z, size.z);
  }

  ROIL_INLINE Real operator()(Vec3<int> index) const {
    const Real m_squared = norm_squared(wave_vector(index));
    const Real transform =
        dispersion_scale > 0
            ? dispersion_scale * DispersionTransform<Real>(decay * m_squared).value
            : std::exp(-decay * m_squared) * reciprocal(m_squared) * std::numbers::inv_pi_v<Real>;
    return m_squared > 0 ? transform * weight(index) : 0;
  }

  /// The derivative by m^2, at a fixed volume. `value` is the function's own, and m is not zero.
  ROIL_INLINE Real slope(Vec3<int> index, Real value) const {
    const Real m_squared = norm_squared(wave_vector(index));
    if (dispersion_scale == 0) return -value * (decay + reciprocal(m_squared));
    return dispersion_scale * decay * DispersionTransform<Real>(decay * m_squared).slope *
           weight(index);
  }

 private:
  ROIL_INLINE Real weight(Vec3<int> index) const {
    return inverse_volume() * deconvolution[index.x] * deconvolution[size.x + index.y] *
           deconvolution[size.x + size.y + index.z];
  }
};

}  // namespace roil::md
