#pragma once

// Ray casting: where the lattice's lines through cell centres meet the surface of a shape.

#include <array>
#include <span>
#include <vector>

#include "roil/model/geometry/grid.hpp"
#include "roil/model/geometry/rasterize.hpp"

namespace roil::fluid {

/// The box of cells in [begin, end). It may reach beyond a periodic face.
struct CellRange {
  Vec3<int> begin, end;

  bool empty() const { return begin.x >= end.x || begin.y >= end.y || begin.z >= end.z; }
  /// A grid of just these cells, whose cell (0, 0, 0) is `begin`.
  Grid grid() const { return {end - begin, {}, false}; }
  bool contains(Vec3<int> cell) const { return grid().contains(cell - begin); }
};

/// All rays through cell centres in one lattice direction. Two integers (u, v) name a ray, and the
/// parameter s counts the links along it.
struct ParallelRays {
  /// The direction. Its first nonzero component is 1, and s is the cell's index along that axis.
  Vec3<int> step;

  int axis() const { return step.x != 0 ? 0 : step.y != 0 ? 1 : 2; }
  int u_axis() const { return axis() == 0 ? 1 : 0; }
  int v_axis() const { return axis() == 2 ? 1 : 2; }

  template <class T>
  Vec3<T> cell(T u, T v, T s) const {
    Vec3<T> result = step.as<T>() * s;
    result[u_axis()] += u;
    result[v_axis()] += v;
    return result;
  }

  /// The (u, v, s) of a point in lattice coordinates.
  Vec3d coordinates(Vec3d point) const {
    const Vec3d cell = point - Grid::centre({});
    const double s = cell[axis()];
    return {cell[u_axis()] - step[u_axis()] * s, cell[v_axis()] - step[v_axis()] * s, s};
  }
};

struct RayHit {
  int u, v;
  double s;
  /// 1 or -1. It differs between a hit that enters the shape and a hit that leaves it.
  int sign;
};

/// Sorted by ray, and then along the ray. Where parts of a mesh overlap, the hits on faces within
/// their union are left out.
using RayHits = std::vector<RayHit>;

/// The hits of the rays that pass through `cells`. Each ray is cast twice, with a tiny offset to
/// either side. A ray that only grazes an edge or a face then hits in just one of the two results.
std::array<RayHits, 2> cast_rays(const Shape& shape, const ParallelRays& rays,
                                 const CellRange& cells);

/// Calls `visit(hits, is_balanced)` for each ray. A ray is balanced if it leaves the shape as often
/// as it enters, which every ray does for a watertight mesh.
template <class Visit>
void for_each_ray(const RayHits& hits, const Visit& visit) {
  for (std::size_t begin = 0, end = 0; begin < hits.size(); begin = end) {
    int winding = 0;
    for (; end < hits.size() && hits[end].u == hits[begin].u && hits[end].v == hits[begin].v;
         ++end) {
      winding += hits[end].sign;
    }
    visit(std::span<const RayHit>(&hits[begin], end - begin), winding == 0);
  }
}

}  // namespace roil::fluid
