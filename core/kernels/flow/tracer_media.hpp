#pragma once

// What a tracer moves through: one grid, or the boxes of a refined one. A medium gives the velocity
// at a point of the domain, in which solid cells are at rest, and says whether a point is solid.

#include <cmath>

#include "roil/flow/cell_types.hpp"
#include "roil/model/geometry/slab.hpp"

namespace roil::flow {

ROIL_INLINE Vec3<int> cell_containing(Vec3d point) {
  return Vec3d{std::floor(point.x), std::floor(point.y), std::floor(point.z)}.as<int>();
}

/// The nearest cell to one that may lie just outside the grid.
ROIL_INLINE Vec3<int> nearest_cell(const fluid::Grid& grid, Vec3<int> cell) {
  cell = grid.wrap(cell);
  for (int axis = 0; axis < 3; ++axis)
    cell[axis] = cell[axis] < 0                   ? 0
                 : cell[axis] >= grid.cells[axis] ? grid.cells[axis] - 1
                                                  : cell[axis];
  return cell;
}

/// Trilinear interpolation between the centres of cells, which have `velocity_in(cell)`.
template <class VelocityIn>
ROIL_INLINE Vec3d interpolate_velocity(Vec3d point, VelocityIn velocity_in) {
  point -= fluid::Grid::centre({});
  const Vec3<int> corner = cell_containing(point);
  const Vec3d fraction = point - corner.as<double>();
  Vec3d sum{};
  for (int k = 0; k < 8; ++k) {
    const Vec3<int> step{k & 1, k >> 1 & 1, k >> 2};
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis)
      weight *= step[axis] == 1 ? fraction[axis] : 1 - fraction[axis];
    sum += velocity_in(corner + step).template as<double>() * weight;
  }
  return sum;
}

struct SlabMedium {
  fluid::Slab slab;
  /// Both are over the slab's grid.
  CellTypes cell_types;
  const Vec3<float>* velocity;

  ROIL_INLINE std::int64_t index_near(Vec3<int> cell) const {
    return slab.grid.index(slab.to_local(nearest_cell(slab.global, cell)));
  }
  ROIL_INLINE bool is_solid(Vec3d point) const {
    return cell_types.is_solid(index_near(cell_containing(point)));
  }
  ROIL_INLINE Vec3d velocity_at(Vec3d point) const {
    return interpolate_velocity(point, [&](Vec3<int> cell) {
      const std::int64_t index = index_near(cell);
      return cell_types.is_solid(index) ? Vec3<float>{} : velocity[index];
    });
  }
};

/// For a single rank. Next to an interface, a cell of another level stands in for each one that the
/// point's own level lacks.
struct RefinedMedium {
  /// As `fluid::LevelBox`, with the box's arrays.
  struct Box {
    int scale;
    Vec3<int> first;
    fluid::Grid grid;
    CellTypes cell_types;
    const Vec3<float>* velocity;
  };

  /// On the device, coarsest first.
  const Box* boxes;
  int count;

  struct Place {
    const Box& box;
    std::int64_t index;
  };

  /// The finest cell at a point that may lie just outside the domain.
  ROIL_INLINE Place place_of(Vec3d point) const {
    for (int box = count - 1;; --box) {
      const Box& own = boxes[box];
      fluid::Grid level = boxes[0].grid;
      for (int axis = 0; axis < level.dimensions(); ++axis) level.cells[axis] *= own.scale;
      Vec3<int> cell = nearest_cell(level, cell_containing(point * own.scale)) - own.first;
      if (level.flat) cell.z = 0;
      if (box == 0 || own.grid.contains(cell)) return {own, own.grid.index(cell)};
    }
  }
  ROIL_INLINE bool is_solid(Vec3d point) const {
    const Place place = place_of(point);
    return place.box.cell_types.is_solid(place.index);
  }
  ROIL_INLINE Vec3d velocity_at(Vec3d point) const {
    const double scale = place_of(point).box.scale;
    return interpolate_velocity(point * scale, [&](Vec3<int> cell) {
      const Place place = place_of(fluid::Grid::centre(cell) / scale);
      return place.box.cell_types.is_solid(place.index) ? Vec3<float>{}
                                                        : place.box.velocity[place.index];
    });
  }
};

}  // namespace roil::flow
