#include "roil/md/neighbors/search_grid.hpp"

#include <algorithm>
#include <cmath>

namespace roil::md {
namespace {

int parts(double length, double width, double most) {
  return static_cast<int>(std::clamp(std::round(length / width), 1.0, std::max(1.0, most)));
}

}  // namespace

Columns Columns::for_density(const std::optional<Box>& box, const Region& region, int atoms,
                             double density) {
  if (!box) return {};
  const Vec3d heights = heights_of(region.closed_up(*box));
  // In a box that is mostly empty, columns are wider than they should be, to bound the padding.
  const double most_columns = atoms / 32.0;
  const double width =
      std::max(std::cbrt(block_size / density), std::sqrt(heights.x * heights.y / most_columns));
  Columns columns{.region = region};
  columns.x = parts(heights.x, width, most_columns);
  columns.y = parts(heights.y, width, most_columns / columns.x);
  const double cell_height = cluster_size / (density * width * width);
  columns.cells = parts(heights.z, cell_height, 4.0 * atoms / columns.count());
  return columns;
}

double local_density(const std::vector<Vec3d>& positions, const Box& box, double cutoff) {
  const auto atoms = static_cast<double>(positions.size());
  const double width = std::max(cutoff, std::cbrt(box.volume() / (8 * atoms)));
  const Vec3<int> bins{parts(box.a.x, width, 512), parts(box.b.y, width, 512),
                       parts(box.c.z, width, 512)};
  std::vector<int> counts(static_cast<std::size_t>(bins.x) * bins.y * bins.z);
  double companions = 0;
  for (const Vec3d& r : positions) {
    const Vec3d s = box.fractional(r);
    std::size_t bin = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const auto index = static_cast<int>((s[axis] - std::floor(s[axis])) * bins[axis]);
      bin = bin * bins[axis] + std::min(index, bins[axis] - 1);
    }
    companions += 2 * counts[bin]++;
  }
  return std::max(atoms, companions / atoms * static_cast<double>(counts.size())) / box.volume();
}

}  // namespace roil::md
