#pragma once

#include <vector>

#include "roil/md/state/atoms.hpp"

namespace roil::md {

/// The stretch of an axis that the atoms fill, less the widest gap between them, in fractions of
/// the brick's height. By default it is the whole brick.
struct Window {
  float low = 0, gap_begin = 0, gap_width = 0;
  /// One over the width without the gap.
  float scale = 1;

  /// From 0 to 1 over the window. It never falls as `fraction` rises, which the search relies on.
  template <class Real>
  ROIL_INLINE Real place(Real fraction) const {
    const Real skipped = lesser<Real>(greater<Real>(fraction - gap_begin, 0), gap_width);
    return (fraction - skipped - low) * scale;
  }

  ROIL_INLINE bool holds(double fraction) const {
    const double past = fraction - gap_begin, at = place(fraction);
    return at >= 0 && at <= 1 && !(past > 0 && past < gap_width);
  }
};

/// Where nearly all atoms are. A droplet may fill little of its box, or lie outside it.
struct Region {
  Window windows[3];
  /// The image that all atoms take along the edges that aren't periodic, so that their coordinates
  /// are small wherever they lie.
  Vec3d home{};
  /// Whether the windows go by the atoms, and so must be fitted again if many leave them.
  bool is_fitted = false;

  /// `margin` is the least room to leave around the atoms.
  static Region around(const std::vector<Vec3d>& positions, const Box& box, Vec3<bool> periodic,
                       double margin);

  /// The windows, with their gaps closed, as a box.
  Box closed_up(const Box& box) const;

  /// For a position that was wrapped into the brick.
  ROIL_INLINE bool holds(Vec3d r, const Box& box) const {
    return windows[0].holds(r.x / box.a.x) && windows[1].holds(r.y / box.b.y) &&
           windows[2].holds(r.z / box.c.z);
  }
};

/// The whole box vectors in a fractional position, as far as an Image can hold them.
ROIL_INLINE Vec3d whole_images(Vec3d fractional) {
  const auto whole = [](double s) { return std::trunc(lesser(greater(s, -1e6), 1e6)); };
  return {whole(fractional.x), whole(fractional.y), whole(fractional.z)};
}

/// Region::home in vacuum, where the box is a unit cube. It is the median of three atoms, so it
/// follows a system that drifts, and not one atom that flies off.
ROIL_INLINE Vec3d home_in_vacuum(Vec3d a, Vec3d b, Vec3d c) {
  const auto median = [](double p, double q, double r) {
    return greater(lesser(p, q), lesser(greater(p, q), r));
  };
  return whole_images({median(a.x, b.x, c.x), median(a.y, b.y, c.y), median(a.z, b.z, c.z)});
}

/// The image that puts `r` in the brick along the periodic axes. Along the others it is `home`.
ROIL_INLINE Image image_in_brick(Vec3d r, const Box& box, Vec3<bool> periodic, Vec3d home) {
  const double z = periodic.z ? std::floor(r.z / box.c.z) : home.z;
  const double y = periodic.y ? std::floor((r.y - z * box.c.y) / box.b.y) : home.y;
  const double x = periodic.x ? std::floor((r.x - z * box.c.x - y * box.b.x) / box.a.x) : home.x;
  return {static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)};
}

}  // namespace roil::md
