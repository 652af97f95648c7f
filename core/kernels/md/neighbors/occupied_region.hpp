#pragma once

// The part of space that the search grid covers. Fitting it to the atoms keeps the search linear in
// their number for droplets and slabs. The "brick" is the rectangular cell of state/cell.hpp.

#include <vector>

#include "roil/md/state/atoms.hpp"

namespace roil::md {

/// The interval of one axis that the atoms occupy, without the widest gap between them, in
/// fractions of the brick's height. The default is the whole brick.
struct AxisWindow {
  float low = 0, gap_begin = 0, gap_width = 0;
  /// One over the width without the gap.
  float scale = 1;

  /// Maps the window to [0, 1], skipping the gap. The pair search relies on this being monotonic.
  template <class Real>
  ROIL_INLINE Real normalize(Real fraction) const {
    const Real skipped = lesser<Real>(greater<Real>(fraction - gap_begin, 0), gap_width);
    return (fraction - skipped - low) * scale;
  }

  ROIL_INLINE bool holds(double fraction) const {
    const double past = fraction - gap_begin, at = normalize(fraction);
    return at >= 0 && at <= 1 && !(past > 0 && past < gap_width);
  }
};

/// The region that holds nearly all atoms. A droplet may fill little of its box, or lie outside it.
struct OccupiedRegion {
  AxisWindow windows[3];
  /// The box vectors that are subtracted from all atoms along non-periodic axes. That keeps
  /// single-precision coordinates small, however far from the origin the system lies.
  Vec3d home{};
  /// Whether any window is fitted to the atoms. If so, it must be fitted again once many leave it.
  bool is_fitted = false;

  /// Fits a region to `positions`, with at least `margin` of room around them.
  static OccupiedRegion around(const std::vector<Vec3d>& positions, const Box& box,
                               Vec3<bool> periodic, double margin);

  /// A box with the widths of the windows, not counting their gaps.
  Box without_gaps(const Box& box) const;

  /// Whether the region contains `r`, which has been wrapped into the brick.
  ROIL_INLINE bool holds(Vec3d r, const Box& box) const {
    return windows[0].holds(r.x / box.a.x) && windows[1].holds(r.y / box.b.y) &&
           windows[2].holds(r.z / box.c.z);
  }
};

/// The integer part of a fractional position, clamped to what an Image can hold.
ROIL_INLINE Vec3d whole_images(Vec3d fractional) {
  const auto whole = [](double s) { return std::trunc(lesser(greater(s, -1e6), 1e6)); };
  return {whole(fractional.x), whole(fractional.y), whole(fractional.z)};
}

/// OccupiedRegion::home in vacuum, where the box is a unit cube. The median of three atoms follows
/// a system that drifts, but not a single atom that flies off.
ROIL_INLINE Vec3d home_in_vacuum(Vec3d a, Vec3d b, Vec3d c) {
  const auto median = [](double p, double q, double r) {
    return greater(lesser(p, q), lesser(greater(p, q), r));
  };
  return whole_images({median(a.x, b.x, c.x), median(a.y, b.y, c.y), median(a.z, b.z, c.z)});
}

/// The box vectors to subtract from `r`: those that put it in the brick along periodic axes, and
/// `home` along the others.
ROIL_INLINE Image image_in_brick(Vec3d r, const Box& box, Vec3<bool> periodic, Vec3d home) {
  const double z = periodic.z ? std::floor(r.z / box.c.z) : home.z;
  const double y = periodic.y ? std::floor((r.y - z * box.c.y) / box.b.y) : home.y;
  const double x = periodic.x ? std::floor((r.x - z * box.c.x - y * box.b.x) / box.a.x) : home.x;
  return {static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)};
}

}  // namespace roil::md
