#pragma once

#include <numbers>

#include "roil/md/state/cell.hpp"

namespace roil::md {

/// PME's influence function: the factor that turns a Fourier mode m of the grid's charges into that
/// of the potential. It is exp(-(pi m / splitting)^2) / (pi V m^2), times the deconvolution.
template <class Real>
struct Influence {
  const Cell<Real>* cell;
  Vec3<int> size;
  Real decay;  ///< (pi / splitting)^2.
  /// The factors that undo the splines' smoothing, along x, then y, then z.
  const Real* deconvolution;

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
    const Real green = std::exp(-decay * m_squared) * reciprocal(m_squared) * inverse_volume() *
                       std::numbers::inv_pi_v<Real> * deconvolution[index.x] *
                       deconvolution[size.x + index.y] * deconvolution[size.x + size.y + index.z];
    return m_squared > 0 ? green : 0;
  }
};

}  // namespace roil::md
