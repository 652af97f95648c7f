#include "roil/model/geometry/voxelize/interior.hpp"

#include <algorithm>
#include <bit>

#include "roil/model/geometry/mesh/edge_table.hpp"

namespace roil::fluid {
namespace {

/// Bit `axis` of a cell's votes says that the ray along that axis finds the cell inside. Bit
/// `axis + abstention_shift` says that the ray is unbalanced, and therefore abstains.
constexpr int abstention_shift = 3;

void cast_votes(const Shape& shape, const CellRange& range, int axis, unsigned bit,
                std::vector<std::uint8_t>& votes) {
  ParallelRays rays{};
  rays.step[axis] = 1;
  const Grid cells = range.grid();
  const std::int64_t stride = cells.index(rays.step);
  const IndexRange whole_ray{range.begin[axis], range.end[axis]};
  const auto mark = [&](const RayHit& ray, IndexRange marked, unsigned bits) {
    const std::int64_t start = cells.index(rays.cell(ray.u, ray.v, 0) - range.begin);
    for (int s = marked.begin; s < marked.end; ++s) votes[start + s * stride] |= bits;
  };
  for (const RayHits& hits : cast_rays(shape, rays, range)) {
    for_each_ray(hits, [&](std::span<const RayHit> ray, bool is_balanced) {
      if (!is_balanced) mark(ray[0], whole_ray, bit << abstention_shift);
      for (std::size_t k = 0; is_balanced && k < ray.size(); k += 2) {
        mark(ray[k], whole_ray.within(ray[k].s, ray[k + 1].s), bit);
      }
    });
  }
}

std::vector<Vec3d> boundary_midpoints(const Shape& shape) {
  std::vector<Vec3d> points;
  if (const auto* mesh = std::get_if<Mesh>(&shape)) {
    for (const HalfEdge& edge : EdgeTable(*mesh).boundary()) {
      points.push_back((mesh->points[edge.from] + mesh->points[edge.to]) / 2);
    }
  }
  return points;
}

/// An axis has no vote if all open edges lie on the domain's two faces across that axis, as for a
/// house with no floor or a pipe with no ends.
std::vector<int> voting_axes(const Grid& grid, const std::vector<Vec3d>& boundary) {
  std::vector<int> axes;
  for (int axis = 0; axis < grid.dimensions(); ++axis) {
    const auto within = [&](Vec3d p) { return p[axis] > 0.5 && p[axis] < grid.cells[axis] - 0.5; };
    if (std::any_of(boundary.begin(), boundary.end(), within)) axes.push_back(axis);
  }
  if (axes.empty()) axes.push_back(0);
  return axes;
}

}  // namespace

Interior find_interior(const Grid& grid, const Shape& shape, const CellRange& range) {
  const Grid cells = range.grid();
  Interior result{std::vector<std::uint8_t>(cells.size())};
  std::vector<std::uint8_t>& votes = result.inside;
  const std::vector<Vec3d> boundary = boundary_midpoints(shape);
  const std::vector<int> axes = voting_axes(grid, boundary);
  for (const int axis : axes) {
    cast_votes(shape, range, axis, boundary.empty() ? 1U : 1U << axis, votes);
  }
  if (boundary.empty()) return result;

  std::int64_t unanimous = 0, ambiguous = 0;
  Vec3d ambiguous_sum{};
  for (std::int64_t index = 0; index < cells.size(); ++index) {
    const unsigned inside_votes = votes[index] % (1U << abstention_shift);
    if (inside_votes == 0) {
      votes[index] = 0;
      continue;
    }
    const int inside = std::popcount(inside_votes);
    const int outside =
        std::ssize(axes) - std::popcount(inside_votes | (votes[index] >> abstention_shift));
    votes[index] = inside >= outside;
    if (inside == std::ssize(axes)) {
      ++unanimous;
    } else {
      ++ambiguous;
      ambiguous_sum += Grid::centre(range.begin + cells.cell(index));
    }
  }
  if (3 * ambiguous < unanimous) return result;
  const Vec3d middle = ambiguous > 0 ? ambiguous_sum / ambiguous : bounds(boundary).centre();
  result.opening = *std::min_element(boundary.begin(), boundary.end(), [&](Vec3d a, Vec3d b) {
    return norm_squared(a - middle) < norm_squared(b - middle);
  });
  return result;
}

}  // namespace roil::fluid
