#include "roil/model/geometry/voxelize/ray_casting.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

namespace roil::fluid {
namespace {

/// The offset of a ray in (u, v), in cells. It exceeds the rounding error of a file of floats, and
/// is parallel to no lattice direction.
constexpr Vec3d ray_offset = {1e-4, 0.47e-4, 0};

/// The interval of s in which the ray `origin + s * direction` is within a convex shape.
struct RayInterval {
  Vec3d origin, direction;
  double enter = -std::numeric_limits<double>::infinity(), leave = -enter;

  /// Keeps the part where |offset + s * rate| is less than `radius`.
  void clip_to_radius(Vec3d offset, Vec3d rate, double radius) {
    const double speed_squared = norm_squared(rate);
    const double nearest = speed_squared > 0 ? -dot(offset, rate) / speed_squared : 0;
    const double half_chord_squared = radius * radius - norm_squared(offset + rate * nearest);
    if (half_chord_squared <= 0) {
      leave = -std::numeric_limits<double>::infinity();
    } else if (speed_squared > 0) {
      const double half = std::sqrt(half_chord_squared / speed_squared);
      enter = std::max(enter, nearest - half);
      leave = std::min(leave, nearest + half);
    }
  }

  /// Keeps the part between the planes at `centre - half` and `centre + half`.
  void clip_to_slab(Vec3d centre, Vec3d half) {
    const double height = dot(origin - centre, half), rate = dot(direction, half);
    const double limit = norm_squared(half);
    if (rate != 0) {
      enter = std::max(enter, -height / rate - limit / std::abs(rate));
      leave = std::min(leave, -height / rate + limit / std::abs(rate));
    } else if (std::abs(height) > limit) {
      leave = -std::numeric_limits<double>::infinity();
    }
  }

  void clip_to(const Sphere& sphere) {
    clip_to_radius(origin - sphere.centre, direction, sphere.radius);
  }
  void clip_to(const Cylinder& cylinder) {
    const Vec3d half = (cylinder.to - cylinder.from) / 2, centre = cylinder.from + half;
    const Vec3d axis = half / norm(half);
    clip_to_radius(cross(axis, origin - centre), cross(axis, direction), cylinder.radius);
    clip_to_slab(centre, half);
  }
  void clip_to(const Box& box) {
    for (const Vec3d half : box.half_edges) clip_to_slab(box.centre, half);
  }
};

template <class Convex>
RayHits cast_rays_at(const Convex& shape, const ParallelRays& rays, IndexRange us, IndexRange vs,
                     Vec3d shift) {
  RayHits result;
  for (int v = vs.begin; v < vs.end; ++v) {
    for (int u = us.begin; u < us.end; ++u) {
      RayInterval interval{Grid::centre({}) + rays.cell(u + shift.x, v + shift.y, 0.0),
                           rays.step.as<double>()};
      interval.clip_to(shape);
      if (interval.enter >= interval.leave) continue;
      result.push_back({u, v, interval.enter, 1});
      result.push_back({u, v, interval.leave, -1});
    }
  }
  return result;
}

RayHits cast_rays_at(const Mesh& mesh, const ParallelRays& rays, IndexRange us, IndexRange vs,
                     Vec3d shift) {
  std::vector<Vec3d> projected(mesh.points.size());
  std::transform(mesh.points.begin(), mesh.points.end(), projected.begin(),
                 [&](Vec3d point) { return rays.coordinates(point) - shift; });
  std::vector<RayHits> rows(vs.end - vs.begin);
  for (const Mesh::Triangle& triangle : mesh.triangles) {
    rasterize(corners(projected, triangle), us, vs, [&](int u, int v, double s, int sign) {
      rows[v - vs.begin].push_back({u, v, s, sign});
    });
  }

  RayHits result;
  for (RayHits& row : rows) {
    std::stable_sort(row.begin(), row.end(), [](const RayHit& a, const RayHit& b) {
      return std::tie(a.u, a.s) < std::tie(b.u, b.s);
    });
    for_each_ray(row, [&](std::span<const RayHit> ray, bool is_balanced) {
      // The nonzero rule: only a hit that takes the winding number from or to zero is on the union.
      int winding = 0;
      for (const RayHit& hit : ray) {
        if (!is_balanced || winding == 0 || winding + hit.sign == 0) result.push_back(hit);
        winding += hit.sign;
      }
    });
  }
  return result;
}

}  // namespace

std::array<RayHits, 2> cast_rays(const Shape& shape, const ParallelRays& rays,
                                 const CellRange& cells) {
  const auto ray_indices = [&](int axis) {
    const int first = rays.step[axis] * cells.begin[rays.axis()];
    const int last = rays.step[axis] * (cells.end[rays.axis()] - 1);
    return IndexRange{cells.begin[axis] - std::max(first, last),
                      cells.end[axis] - std::min(first, last)};
  };
  const IndexRange us = ray_indices(rays.u_axis()), vs = ray_indices(rays.v_axis());
  return std::visit(
      [&](const auto& each) {
        return std::array{cast_rays_at(each, rays, us, vs, ray_offset),
                          cast_rays_at(each, rays, us, vs, -ray_offset)};
      },
      shape);
}

}  // namespace roil::fluid
