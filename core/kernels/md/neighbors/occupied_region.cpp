#include "roil/md/neighbors/occupied_region.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace roil::md {
namespace {

/// Fewer atoms are searched quickly in any grid.
constexpr std::size_t least_atoms_to_fit = 1000;
constexpr std::size_t sample_size = 4096;

/// Multiples of the golden ratio fall in step with no lattice's order.
std::vector<Vec3d> sample_of(const std::vector<Vec3d>& positions) {
  if (positions.size() <= sample_size) return positions;
  std::vector<Vec3d> sample;
  for (std::size_t k = 0; k < sample_size; ++k) {
    const double place = std::fmod(k * std::numbers::phi, 1.0);
    sample.push_back(positions[static_cast<std::size_t>(place * positions.size())]);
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

/// A hundredth of the values may lie beyond each end, and in the gap, such as a droplet's vapour.
Window window_around(const std::vector<double>& sorted, double margin) {
  const std::size_t spare = sorted.size() / 100, last = sorted.size() - 1 - spare;
  double gap_begin = 0, gap = 0;
  for (std::size_t k = spare; k + spare < last; ++k) {
    const double width = sorted[k + spare + 1] - sorted[k];
    if (width > gap) gap_begin = sorted[k], gap = width;
  }
  const double span = sorted[last] - sorted[spare];
  margin = std::max(margin, 0.1 * (span - gap));
  gap = std::max(gap - 2 * margin, 0.0);
  return {static_cast<float>(sorted[spare] - margin), static_cast<float>(gap_begin + margin),
          static_cast<float>(gap), static_cast<float>(1 / (span + 2 * margin - gap))};
}

}  // namespace

Region Region::around(const std::vector<Vec3d>& positions, const Box& box, Vec3<bool> periodic,
                      double margin) {
  std::vector<Vec3d> sample = sample_of(positions);
  Vec3d median{};
  for (int axis = 0; axis < 3; ++axis) median[axis] = sorted_along(sample, axis)[sample.size() / 2];
  Region region{.home = whole_images(box.fractional(median))};
  if (positions.size() < least_atoms_to_fit) return region;

  const Vec3d heights = heights_of(box);
  for (Vec3d& r : sample) {
    r = Position{r, image_in_brick(r, box, periodic, region.home)}.wrapped(box);
    r = {r.x / heights.x, r.y / heights.y, r.z / heights.z};
  }
  for (int axis = 0; axis < 3; ++axis) {
    const Window window = window_around(sorted_along(sample, axis), margin / heights[axis]);
    // The whole of a periodic axis serves well enough unless most of it is empty.
    if (periodic[axis] && window.scale < 4) continue;
    region.windows[axis] = window;
    region.is_fitted = true;
  }
  return region;
}

Box Region::closed_up(const Box& box) const {
  if (!is_fitted) return box;
  return {{box.a.x / windows[0].scale, 0, 0},
          {0, box.b.y / windows[1].scale, 0},
          {0, 0, box.c.z / windows[2].scale}};
}

}  // namespace roil::md
