#include "roil/model/molecules/cell_list.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace roil::analysis {

NeighborGrid::NeighborGrid(const Frame& frame, Periodic periodic, const std::vector<int>& atoms,
                           double range)
    : cells_{frame.box.value_or(Box{}), frame.box ? periodic : Periodic{}, range} {
  const Box& box = cells_.box;
  const Vec3d face_areas{norm(cross(box.b, box.c)), norm(cross(box.c, box.a)),
                         norm(cross(box.a, box.b))};
  Vec3d heights{};
  for (int axis = 0; axis < 3; ++axis) {
    const double height = box.volume() / face_areas[axis];
    if (!cells_.periodic[axis]) {
      const auto along = [&](int atom) { return box.fractional(frame.positions[atom])[axis]; };
      const auto [low, high] = std::minmax_element(
          atoms.begin(), atoms.end(), [&](int a, int b) { return along(a) < along(b); });
      cells_.low[axis] = along(*low);
      cells_.span[axis] = std::max(along(*high) - cells_.low[axis], range / height);
    }
    heights[axis] = cells_.span[axis] * height;
  }
  // There are no more cells than atoms, or than a needle of a box needs.
  const double width =
      std::max(range / 2, std::cbrt(heights.x * heights.y * heights.z / atoms.size()));
  for (int axis = 0; axis < 3; ++axis) {
    cells_.counts[axis] = static_cast<int>(std::clamp(heights[axis] / width, 1.0, 1024.0));
    cells_.reach[axis] = static_cast<int>(std::ceil(range * cells_.counts[axis] / heights[axis]));
  }

  starts_.assign(cells_.counts[0] * cells_.counts[1] * cells_.counts[2] + 1, 0);
  for (const int atom : atoms) ++starts_[cells_.flat(cells_.locate(frame.positions[atom]).cell)];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  members_.resize(atoms.size());
  for (const int atom : atoms) {
    const auto [cell, image] = cells_.locate(frame.positions[atom]);
    members_[--starts_[cells_.flat(cell)]] = {atom, image};
  }
  cells_.starts = starts_.data();
  cells_.members = members_.data();
}

void NeighborGrid::find(Vec3d point, std::vector<Neighbor>& found) const {
  found.clear();
  cells_.for_each_near(point, [&](const Neighbor& neighbor) { found.push_back(neighbor); });
}

}  // namespace roil::analysis
