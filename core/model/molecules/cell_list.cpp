#include "roil/model/molecules/cell_list.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace roil {
namespace {

/// The distance between each two opposite faces of the box.
Vec3d face_distances(const Box& box) {
  return {box.volume() / norm(cross(box.b, box.c)), box.volume() / norm(cross(box.c, box.a)),
          box.volume() / norm(cross(box.a, box.b))};
}

/// Divides `length`, the extent of the cells along an axis, into cells at least `width` wide.
void divide_axis(CellListView& cells, int axis, double length, double width, double max_count) {
  cells.counts[axis] = static_cast<int>(std::clamp(length / width, 1.0, max_count));
  cells.reach[axis] = static_cast<int>(std::ceil(cells.range * cells.counts[axis] / length));
}

/// Covers the box, or the atoms' extent along an open axis, with cells that hold at least one atom
/// on average and are at least half of the range wide.
void size_cells_by_density(CellListView& cells, const Frame& frame, const std::vector<int>& atoms) {
  Vec3d lengths = face_distances(cells.box);
  for (int axis = 0; axis < 3; ++axis) {
    if (cells.periodic[axis]) continue;
    const auto along = [&](int atom) { return cells.box.fractional(frame.positions[atom])[axis]; };
    const auto [low, high] = std::minmax_element(atoms.begin(), atoms.end(),
                                                 [&](int a, int b) { return along(a) < along(b); });
    cells.low[axis] = along(*low);
    cells.span[axis] = std::max(along(*high) - cells.low[axis], cells.range / lengths[axis]);
    lengths[axis] *= cells.span[axis];
  }
  const double width =
      std::max(cells.range / 2, std::cbrt(lengths.x * lengths.y * lengths.z / atoms.size()));
  for (int axis = 0; axis < 3; ++axis) divide_axis(cells, axis, lengths[axis], width, 1024);
}

/// Along an open axis, the cells extend as far to both sides of the origin as an int can count.
void size_cells_by_width(CellListView& cells, double width) {
  constexpr double max_count = 2e9;
  // With so many cells, rounding can misplace a point by 1e-6 of a cell.
  constexpr double margin = 1 + 1e-5;
  Vec3d lengths = face_distances(cells.box);
  for (int axis = 0; axis < 3; ++axis) {
    if (!cells.periodic[axis]) {
      cells.span[axis] = max_count * width * margin / lengths[axis];
      cells.low[axis] = -cells.span[axis] / 2;
      lengths[axis] *= cells.span[axis];
    }
    divide_axis(cells, axis, lengths[axis], width, max_count);
  }
}

/// If there are few enough cells, the hash is their row-major index, which has no collisions.
void choose_hash(CellListView& cells, std::size_t atom_count) {
  const auto [x, y, z] = cells.counts;
  const double cell_count = static_cast<double>(x) * y * z;
  const std::uint64_t max_buckets = std::bit_ceil(2 * atom_count);
  if (cell_count <= static_cast<double>(max_buckets)) {
    cells.hash_y = static_cast<std::uint64_t>(x) << 32;
    cells.hash_z = cells.hash_y * y;
    cells.bucket_mask = std::bit_ceil(static_cast<std::uint64_t>(cell_count)) - 1;
  } else {
    cells.hash_y = 0x9e3779b97f4a7c15;
    cells.hash_z = 0xc2b2ae3d27d4eb4f;
    cells.bucket_mask = max_buckets - 1;
  }
}

}  // namespace

CellList::CellList(const Frame& frame, Periodic periodic, const std::vector<int>& atoms,
                   double range, std::optional<double> cell_width)
    : view_{frame.box.value_or(Box{}), frame.box ? periodic : Periodic{}, range},
      members_(atoms.size()) {
  if (cell_width) {
    size_cells_by_width(view_, *cell_width);
  } else {
    size_cells_by_density(view_, frame, atoms);
  }
  choose_hash(view_, atoms.size());

  // A counting sort by bucket.
  starts_.assign(view_.bucket_mask + 2, 0);
  for (const int atom : atoms) ++starts_[view_.bucket(view_.locate(frame.positions[atom]).cell)];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (const int atom : atoms) {
    const auto [cell, wrapped] = view_.locate(frame.positions[atom]);
    members_[--starts_[view_.bucket(cell)]] = {atom, CellListView::tag(cell), wrapped};
  }
  view_.starts = starts_.data();
  view_.members = members_.data();
}

}  // namespace roil
