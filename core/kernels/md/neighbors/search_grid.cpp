#include "roil/md/neighbors/search_grid.hpp"

#include <algorithm>
#include <cmath>

namespace roil::md {
namespace {

/// How many pieces of about `width` make up `length`, from 1 to `max_count`.
int divisions(double length, double width, double max_count) {
  return static_cast<int>(std::clamp(std::round(length / width), 1.0, std::max(1.0, max_count)));
}

}  // namespace

SearchGrid SearchGrid::for_density(const std::optional<Box>& box, const OccupiedRegion& region,
                                   int atoms, double density) {
  if (!box) return {};
  const Vec3d heights = heights_of(region.without_gaps(*box));
  // Each column is padded to whole blocks. In a mostly empty box, wider columns bound that padding.
  const double max_columns = atoms / 32.0;
  const double width =
      std::max(std::cbrt(block_size / density), std::sqrt(heights.x * heights.y / max_columns));
  SearchGrid columns{.region = region};
  columns.x = divisions(heights.x, width, max_columns);
  columns.y = divisions(heights.y, width, max_columns / columns.x);
  const double cell_height = cluster_size / (density * width * width);
  columns.cells = divisions(heights.z, cell_height, 4.0 * atoms / columns.count());
  return columns;
}

double local_density(const std::vector<Vec3d>& positions, const Box& box, double cutoff) {
  const auto atoms = static_cast<double>(positions.size());
  const double width = std::max(cutoff, std::cbrt(box.volume() / (8 * atoms)));
  const Vec3<int> bins{divisions(box.a.x, width, 512), divisions(box.b.y, width, 512),
                       divisions(box.c.z, width, 512)};
  std::vector<int> counts(static_cast<std::size_t>(bins.x) * bins.y * bins.z);
  double ordered_pairs = 0;
  for (const Vec3d& r : positions) {
    const Vec3d s = box.fractional(r);
    std::size_t bin = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const auto index = static_cast<int>((s[axis] - std::floor(s[axis])) * bins[axis]);
      bin = bin * bins[axis] + std::min(index, bins[axis] - 1);
    }
    ordered_pairs += 2 * counts[bin]++;
  }
  return std::max(atoms, ordered_pairs / atoms * static_cast<double>(counts.size())) / box.volume();
}

}  // namespace roil::md
