#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "roil/model/geometry/shapes.hpp"

namespace roil::fluid {

using Corners = std::array<Vec3d, 3>;

inline Corners corners(const std::vector<Vec3d>& points, const Mesh::Triangle& triangle) {
  return {points[triangle[0]], points[triangle[1]], points[triangle[2]]};
}

/// The normal, as long as the triangle's area.
inline Vec3d area_vector(const Corners& c) { return cross(c[1] - c[0], c[2] - c[0]) / 2; }

/// The whole numbers from `begin` up to, and without, `end`.
struct Span {
  int begin, end;

  /// Those that are at least `low` and less than `high`.
  Span between(double low, double high) const {
    const auto limit = [&](double x) {
      return static_cast<int>(std::clamp<double>(x, begin, end));
    };
    return {limit(std::ceil(low)), limit(std::ceil(high))};
  }
};

/// Calls `visit(x, y, z, sign)` at each point of a triangle where x and y are whole numbers. `sign`
/// is that of the normal's z. Triangles that share an edge work out the same points on it, so none
/// is missed or visited twice.
template <class Visit>
void scan(const Corners& c, Span xs, Span ys, const Visit& visit) {
  const auto [bottom, top] = std::minmax({c[0].y, c[1].y, c[2].y});
  const Span rows = ys.between(bottom, top);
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
    const Span row = xs.between(left.x, right.x);
    for (int x = row.begin; x < row.end; ++x) {
      visit(x, y, left.z + (right.z - left.z) * ((x - left.x) / (right.x - left.x)), sign);
    }
  }
}

}  // namespace roil::fluid
