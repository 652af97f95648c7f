#pragma once

// Scanline rasterization of a triangle. It intersects a mesh with a whole array of parallel rays.

#include <algorithm>
#include <cmath>

#include "roil/model/geometry/triangle.hpp"

namespace roil::fluid {

/// The integers in [begin, end).
struct IndexRange {
  int begin, end;

  /// The part of this range that lies in [low, high).
  IndexRange within(double low, double high) const {
    const auto clamp = [&](double x) {
      return static_cast<int>(std::clamp<double>(x, begin, end));
    };
    return {clamp(std::ceil(low)), clamp(std::ceil(high))};
  }
};

/// Calls `visit(x, y, z, sign)` at each point of the triangle whose x and y are integers in `xs`
/// and `ys`. `sign` is that of the normal's z. The result is watertight: two triangles compute the
/// same points on the edge that they share, so no point is missed or visited twice.
template <class Visit>
void rasterize(const Corners& c, IndexRange xs, IndexRange ys, const Visit& visit) {
  const auto [bottom, top] = std::minmax({c[0].y, c[1].y, c[2].y});
  const IndexRange rows = ys.within(bottom, top);
  for (int y = rows.begin; y < rows.end; ++y) {
    Vec3d rising{}, falling{};
    for (int k = 0; k < 3; ++k) {
      const Vec3d from = c[k], to = c[(k + 1) % 3];
      const bool rises = from.y < to.y;
      const Vec3d low = rises ? from : to, high = rises ? to : from;
      if (y < low.y || y >= high.y) continue;
      (rises ? rising : falling) = low + (high - low) * ((y - low.y) / (high.y - low.y));
    }
    const int sign = rising.x > falling.x ? 1 : -1;
    const Vec3d left = sign > 0 ? falling : rising, right = sign > 0 ? rising : falling;
    const IndexRange row = xs.within(left.x, right.x);
    for (int x = row.begin; x < row.end; ++x) {
      visit(x, y, left.z + (right.z - left.z) * ((x - left.x) / (right.x - left.x)), sign);
    }
  }
}

}  // namespace roil::fluid
