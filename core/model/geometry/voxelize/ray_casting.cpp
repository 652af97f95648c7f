#include "roil/model/geometry/voxelize/ray_casting.hpp"

#include <limits>
#include <numeric>
#include <tuple>

namespace roil::fluid {
namespace {

/// In cells. It is more than the rounding in a file of floats, and lies along no lattice direction.
constexpr Vec3d hair = {1e-4, 0.47e-4, 0};

/// The part of the line `origin + s * direction` that is within a convex shape.
struct Chord {
  Vec3d origin, direction;
  double enter = -std::numeric_limits<double>::infinity(), leave = -enter;

  /// Keeps the part where |offset + s * rate| is less than `radius`.
  void keep_within(Vec3d offset, Vec3d rate, double radius) {
    const double speed_squared = norm_squared(rate);
    const double nearest = speed_squared > 0 ? -dot(offset, rate) / speed_squared : 0;
    const double room = radius * radius - norm_squared(offset + rate * nearest);
    if (room <= 0) {
      leave = -std::numeric_limits<double>::infinity();
    } else if (speed_squared > 0) {
      const double half = std::sqrt(room / speed_squared);
      enter = std::max(enter, nearest - half);
      leave = std::min(leave, nearest + half);
    }
  }

  /// Keeps the part between the planes at `centre - half` and `centre + half`.
  void keep_between(Vec3d centre, Vec3d half) {
    const double height = dot(origin - centre, half), rate = dot(direction, half);
    const double limit = norm_squared(half);
    if (rate != 0) {
      enter = std::max(enter, -height / rate - limit / std::abs(rate));
      leave = std::min(leave, -height / rate + limit / std::abs(rate));
    } else if (std::abs(height) > limit) {
      leave = -std::numeric_limits<double>::infinity();
    }
  }

  void keep_in(const Sphere& sphere) {
    keep_within(origin - sphere.centre, direction, sphere.radius);
  }
  void keep_in(const Cylinder& cylinder) {
    const Vec3d half = (cylinder.to - cylinder.from) / 2, centre = cylinder.from + half;
    const Vec3d axis = half / norm(half);
    keep_within(cross(axis, origin - centre), cross(axis, direction), cylinder.radius);
    keep_between(centre, half);
  }
  void keep_in(const Box& box) {
    for (const Vec3d half : box.half_edges) keep_between(box.centre, half);
  }
};

template <class Convex>
Crossings cross_shape(const Convex& shape, const Lines& lines, Span us, Span vs, Vec3d shift) {
  Crossings result;
  for (int v = vs.begin; v < vs.end; ++v) {
    for (int u = us.begin; u < us.end; ++u) {
      Chord chord{Grid::centre({}) + lines.cell(u + shift.x, v + shift.y, 0.0),
                  lines.step.as<double>()};
      chord.keep_in(shape);
      if (chord.enter >= chord.leave) continue;
      result.push_back({u, v, chord.enter, 1});
      result.push_back({u, v, chord.leave, -1});
    }
  }
  return result;
}

Crossings cross_shape(const Mesh& mesh, const Lines& lines, Span us, Span vs, Vec3d shift) {
  std::vector<Vec3d> projected(mesh.points.size());
  std::transform(mesh.points.begin(), mesh.points.end(), projected.begin(),
                 [&](Vec3d point) { return lines.coordinates(point) - shift; });
  std::vector<Crossings> rows(vs.end - vs.begin);
  for (const Mesh::Triangle& triangle : mesh.triangles) {
    scan(corners(projected, triangle), us, vs, [&](int u, int v, double s, int sign) {
      rows[v - vs.begin].push_back({u, v, s, sign});
    });
  }

  Crossings result;
  for (Crossings& row : rows) {
    std::stable_sort(row.begin(), row.end(), [](const Crossing& a, const Crossing& b) {
      return std::tie(a.u, a.s) < std::tie(b.u, b.s);
    });
    for_each_line(row, [&](std::span<const Crossing> line, bool closes) {
      int winding = 0;
      for (const Crossing& crossing : line) {
        if (!closes || winding == 0 || winding + crossing.sign == 0) result.push_back(crossing);
        winding += crossing.sign;
      }
    });
  }
  return result;
}

}  // namespace

std::array<Crossings, 2> find_crossings(const Shape& shape, const Lines& lines,
                                        const Window& window) {
  const auto span = [&](int axis) {
    const int first = lines.step[axis] * window.begin[lines.axis()];
    const int last = lines.step[axis] * (window.end[lines.axis()] - 1);
    return Span{window.begin[axis] - std::max(first, last),
                window.end[axis] - std::min(first, last)};
  };
  const Span us = span(lines.u_axis()), vs = span(lines.v_axis());
  return std::visit(
      [&](const auto& each) {
        return std::array{cross_shape(each, lines, us, vs, hair),
                          cross_shape(each, lines, us, vs, -hair)};
      },
      shape);
}

}  // namespace roil::fluid
