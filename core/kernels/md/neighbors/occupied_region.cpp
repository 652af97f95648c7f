#include "roil/md/neighbors/occupied_region.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace roil::md {
namespace {

/// A smaller system is searched quickly even if all its atoms fall into one cell.
constexpr std::size_t min_atoms_to_fit = 1000;
constexpr std::size_t sample_size = 4096;

/// Picks atoms at multiples of the golden ratio. Unlike a fixed stride, these cannot resonate with
/// the order of a lattice's atoms.
std::vector<Vec3d> sample_positions(const std::vector<Vec3d>& positions) {
  if (positions.size() <= sample_size) return positions;
  std::vector<Vec3d> sample;
  for (std::size_t k = 0; k < sample_size; ++k) {
    const double fraction = std::fmod(k * std::numbers::phi, 1.0);
    sample.push_back(positions[static_cast<std::size_t>(fraction * positions.size())]);
  }
  return sample;
}

std::vector<double> sorted_along(const std::vector<Vec3d>& points, int axis) {
  std::vector<double> values;
  values.reserve(points.size());
  for (const Vec3d& point : points) values.push_back(point[axis]);
  std::ranges::sort(values);
  return values;
}

/// Fits a window to sorted coordinates. 1% of them may lie beyond each end and in the gap, so that
/// a droplet's vapour is ignored.
AxisWindow window_around(const std::vector<double>& sorted, double margin) {
  const std::size_t outliers = sorted.size() / 100, last = sorted.size() - 1 - outliers;
  double gap_begin = 0, gap = 0;
  for (std::size_t k = outliers; k + outliers < last; ++k) {
    const double width = sorted[k + outliers + 1] - sorted[k];
    if (width > gap) gap_begin = sorted[k], gap = width;
  }
  const double span = sorted[last] - sorted[outliers];
  margin = std::max(margin, 0.1 * (span - gap));
  gap = std::max(gap - 2 * margin, 0.0);
  return {static_cast<float>(sorted[outliers] - margin), static_cast<float>(gap_begin + margin),
          static_cast<float>(gap), static_cast<float>(1 / (span + 2 * margin - gap))};
}

}  // namespace

OccupiedRegion OccupiedRegion::around(const std::vector<Vec3d>& positions, const Box& box,
                                      Vec3<bool> periodic, double margin) {
  std::vector<Vec3d> sample = sample_positions(positions);
  Vec3d median{};
  for (int axis = 0; axis < 3; ++axis) median[axis] = sorted_along(sample, axis)[sample.size() / 2];
  OccupiedRegion region{.home = whole_images(box.fractional(median))};
  if (positions.size() < min_atoms_to_fit) return region;

  const Vec3d heights = heights_of(box);
  for (Vec3d& r : sample) {
    r = Position{r, image_in_brick(r, box, periodic, region.home)}.wrapped(box);
    r = {r.x / heights.x, r.y / heights.y, r.z / heights.z};
  }
  for (int axis = 0; axis < 3; ++axis) {
    const AxisWindow window = window_around(sorted_along(sample, axis), margin / heights[axis]);
    // A periodic axis is only narrowed if the atoms fill less than a quarter of it.
    if (periodic[axis] && window.scale < 4) continue;
    region.windows[axis] = window;
    region.is_fitted = true;
  }
  return region;
}

Box OccupiedRegion::without_gaps(const Box& box) const {
  if (!is_fitted) return box;
  return {{box.a.x / windows[0].scale, 0, 0},
          {0, box.b.y / windows[1].scale, 0},
          {0, 0, box.c.z / windows[2].scale}};
}

}  // namespace roil::md
