#include "roil/model/geometry/voxelize/cut_links.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>
#include <tuple>

namespace roil::fluid {
namespace {

/// A cell's centre within this fraction of a link from a surface counts as on the surface. Rounding
/// then doesn't decide the cell's side, so a symmetric body gets symmetric cells.
constexpr double on_surface_tolerance = 3e-4;

/// The first and the last hit on the link from s to s + 1 of a ray, as fractions of that link.
struct LinkHits {
  int v, u, s;
  double first, last;

  auto key() const { return std::tie(v, u, s); }
};

std::vector<LinkHits> group_by_link(const RayHits& hits, const ParallelRays& rays,
                                    const CellRange& range, std::vector<Vec3<int>>& surface_cells) {
  std::vector<LinkHits> links;
  for (const auto& [u, v, s, sign] : hits) {
    if (s < range.begin[rays.axis()] - 1 || s > range.end[rays.axis()]) continue;
    const int before = static_cast<int>(std::floor(s));
    const double fraction = s - before;
    const Vec3<int> from = rays.cell(u, v, before), to = from + rays.step;
    if (fraction < on_surface_tolerance && range.contains(from)) surface_cells.push_back(from);
    if (fraction > 1 - on_surface_tolerance && range.contains(to)) surface_cells.push_back(to);
    if (!range.contains(from) || !range.contains(to)) continue;
    const LinkHits link{v, u, before, fraction, fraction};
    if (links.empty() || links.back().key() != link.key()) links.push_back(link);
    links.back().last = fraction;
  }
  return links;
}

/// The mean of the two casts cancels their offsets. Where they hit different faces, the outermost
/// hits are kept.
LinkHits merge_offset_casts(LinkHits a, const LinkHits& b) {
  constexpr double same_face = 0.02;
  a.first = std::abs(a.first - b.first) < same_face ? (a.first + b.first) / 2
                                                    : std::min(a.first, b.first);
  a.last = std::abs(a.last - b.last) < same_face ? (a.last + b.last) / 2 : std::max(a.last, b.last);
  return a;
}

struct Wall {
  float fraction;
  std::uint8_t body;
};

/// The nearest wall on a link from a fluid cell to a cell whose flag is `far_flag`. In a periodic
/// cavity, only the last exit from the shape and its images is a wall.
std::optional<Wall> nearest_wall(std::span<const LinkIntersection> intersections, bool forwards,
                                 int far_flag) {
  std::optional<Wall> nearest, last_exit;
  for (const LinkIntersection& hit : intersections) {
    if (hit.is_periodic_cavity) {
      const Wall wall{forwards ? hit.last : 1 - hit.first, hit.body};
      if (far_flag != hit.body + 1) continue;
      if (!last_exit || wall.fraction > last_exit->fraction) last_exit = wall;
    } else if (hit.pierces || far_flag != 0) {
      const Wall wall{forwards ? hit.first : 1 - hit.last, hit.body};
      if (!nearest || wall.fraction < nearest->fraction) nearest = wall;
    }
  }
  return last_exit && (!nearest || last_exit->fraction < nearest->fraction) ? last_exit : nearest;
}

/// The sorted indices of the cells whose link along `step` joins solid and fluid. Runs of equal
/// flags are skipped with one comparison.
std::vector<std::int64_t> find_interface_cells(const Grid& grid, const SolidCells& solid,
                                               Vec3<int> step) {
  constexpr int run = 32;
  std::vector<std::int64_t> interface_cells;
  for (std::int64_t row = 0; row < grid.size(); row += grid.cells.x) {
    const Vec3<int> next_row = grid.wrap(grid.cell(row) + Vec3<int>{0, step.y, step.z});
    if (!grid.contains(next_row)) continue;
    const std::uint8_t *flags = solid.row(row), *next_flags = solid.row(grid.index(next_row));
    for (int begin = 0; begin < grid.cells.x; begin += run) {
      const int end = std::min(begin + run, grid.cells.x);
      if (end < grid.cells.x && std::memcmp(flags + begin, next_flags + begin + step.x, run) == 0)
        continue;
      for (int x = begin; x < end; ++x) {
        const bool leaves = x + step.x == grid.cells.x;
        if (leaves && !grid.periodic.x) continue;
        if ((flags[x] == 0) != (next_flags[leaves ? 0 : x + step.x] == 0))
          interface_cells.push_back(row + x);
      }
    }
  }
  return interface_cells;
}

}  // namespace

Vec3<int> periodic_image(const Grid& grid, Vec3<int> cell) {
  if (grid.contains(cell)) return cell;
  for (int axis = 0; axis < 3; ++axis) {
    cell[axis] = (cell[axis] % grid.cells[axis] + grid.cells[axis]) % grid.cells[axis];
  }
  return cell;
}

SurfaceIntersections intersect_links(const Grid& grid, const Shape& shape, const CellRange& range,
                                     const ParallelRays& rays, LinkIntersection prototype) {
  SurfaceIntersections result;
  const auto casts = cast_rays(shape, rays, range);
  const auto left = group_by_link(casts[0], rays, range, result.surface_cells);
  const auto right = group_by_link(casts[1], rays, range, result.surface_cells);
  for (auto a = left.begin(), b = right.begin(); a != left.end() || b != right.end();) {
    const bool has_left = a != left.end() && (b == right.end() || a->key() <= b->key());
    prototype.pierces = has_left && b != right.end() && a->key() == b->key();
    const LinkHits link = prototype.pierces ? merge_offset_casts(*a++, *b++)
                          : has_left        ? *a++
                                            : *b++;
    prototype.index = grid.index(periodic_image(grid, rays.cell(link.u, link.v, link.s)));
    prototype.first = static_cast<float>(link.first);
    prototype.last = static_cast<float>(link.last);
    result.links.push_back(prototype);
  }
  return result;
}

std::vector<CutLink> make_cut_links(const Grid& grid, const SolidCells& solid,
                                    const std::vector<std::int64_t>& surface_cells, Vec3<int> step,
                                    std::vector<LinkIntersection> intersections) {
  std::stable_sort(
      intersections.begin(), intersections.end(),
      [](const LinkIntersection& a, const LinkIntersection& b) { return a.index < b.index; });
  std::vector<CutLink> links;
  const auto add = [&](Vec3<int> from, Vec3<int> to, bool forwards,
                       std::span<const LinkIntersection> between) {
    if (solid[grid.index(from)] != 0) return;
    const int far_flag = solid[grid.index(to)];
    std::optional<Wall> wall = nearest_wall(between, forwards, far_flag);
    if (!wall && far_flag != 0) {
      // No ray hit the wall: the link ends exactly on the surface, or slips through a crack.
      const bool ends_on_surface =
          std::binary_search(surface_cells.begin(), surface_cells.end(), grid.index(to));
      wall = {ends_on_surface ? 1.0F : 0.5F, static_cast<std::uint8_t>(far_flag - 1)};
    }
    if (!wall) return;
    links.push_back(
        {from, (forwards ? step : -step).as<std::int8_t>(), wall->body, wall->fraction});
  };

  // Merge the two sorted lists, so that each link is visited once.
  const std::vector<std::int64_t> interface_cells = find_interface_cells(grid, solid, step);
  auto hit = intersections.cbegin();
  for (auto interface_cell = interface_cells.begin();
       interface_cell != interface_cells.end() || hit != intersections.cend();) {
    const std::int64_t index =
        std::min(interface_cell != interface_cells.end() ? *interface_cell : grid.size(),
                 hit != intersections.cend() ? hit->index : grid.size());
    if (interface_cell != interface_cells.end() && *interface_cell == index) ++interface_cell;
    const auto first = hit;
    while (hit != intersections.cend() && hit->index == index) ++hit;
    const Vec3<int> cell = grid.cell(index), next = grid.wrap(cell + step);
    add(cell, next, true, {first, hit});
    add(next, cell, false, {first, hit});
  }
  return links;
}

}  // namespace roil::fluid
