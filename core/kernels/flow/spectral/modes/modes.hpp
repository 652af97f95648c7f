#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "roil/flow/spectral/modes/complex_math.hpp"
#include "roil/model/geometry/grid.hpp"

namespace roil::spectral {

/// The Fourier modes that the two-thirds rule of dealiasing keeps (Orszag, J. Atmos. Sci. 28,
/// 1074). No others are stored. Their numbers n run from 0 to `cutoff` along x, which varies
/// fastest, and from -`cutoff` to `cutoff` along y and z. With x measured from the first cell's
/// centre, the coefficients a stand for the field
///
///   Re Σ multiplicity(n) a(n) exp(i k·x)
struct Modes {
  Vec3<int> cells, cutoff;
  /// The wavenumbers of mode (1, 1, 1).
  Vec3d fundamental;

  Modes(Vec3<int> cells, Vec3d edges) : cells(cells), cutoff{}, fundamental{} {
    for (int axis = 0; axis < 3; ++axis) {
      cutoff[axis] = (cells[axis] - 1) / 3;
      fundamental[axis] = 2 * std::numbers::pi / (cells[axis] * edges[axis]);
    }
  }

  /// The modes along x, and in a plane of constant n.z.
  ROIL_INLINE int width() const { return cutoff.x + 1; }
  ROIL_INLINE int plane_size() const { return width() * (2 * cutoff.y + 1); }
  std::int64_t size() const { return std::int64_t{plane_size()} * (2 * cutoff.z + 1); }

  /// Between a mode's numbers and its index within a plane.
  ROIL_INLINE Vec3<int> in_plane(int index) const {
    return {index % width(), index / width() - cutoff.y, 0};
  }
  ROIL_INLINE int index_in_plane(Vec3<int> n) const { return (n.y + cutoff.y) * width() + n.x; }
  ROIL_INLINE bool has(Vec3<int> n) const {
    return n.x <= cutoff.x && n.y * n.y <= cutoff.y * cutoff.y && n.z * n.z <= cutoff.z * cutoff.z;
  }

  template <class Real = double>
  ROIL_INLINE Vec3<Real> wavevector(Vec3<int> n) const {
    return {Real(fundamental.x) * n.x, Real(fundamental.y) * n.y, Real(fundamental.z) * n.z};
  }
  /// 2 for a mode that also stands for its conjugate, 1 for the mean, and 0 for padding. At n.x = 0
  /// both of a conjugate pair have a place, and one is left at zero: their difference is in no real
  /// field, so nothing would drain it where a force amplifies it.
  ROIL_INLINE int multiplicity(Vec3<int> n) const {
    const int first = n.x != 0 ? n.x : n.z != 0 ? n.z : n.y;
    return first < 0 || n.x > cutoff.x ? 0 : first > 0 ? 2 : 1;
  }

  /// The modes along x that a real transform gives, before dealiasing.
  ROIL_INLINE int full_width() const { return cells.x / 2 + 1; }

  /// The highest wavenumber that is kept in every direction.
  double highest_wavenumber() const {
    double highest = fundamental.x * cutoff.x;
    for (int axis = 1; axis < 3; ++axis) {
      if (cells[axis] > 1) highest = std::fmin(highest, fundamental[axis] * cutoff[axis]);
    }
    return highest;
  }
};

}  // namespace roil::spectral
