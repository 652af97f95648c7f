#include "roil/model/geometry/voxelize/voxelize.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <exception>
#include <utility>

#include <fmt/core.h>

#include "roil/model/geometry/voxelize/cut_links.hpp"
#include "roil/model/geometry/voxelize/interior.hpp"

namespace roil::fluid {
namespace {

/// One of each pair of opposite lattice directions: 13, or 4 in a flat grid.
std::vector<ParallelRays> link_directions(const Grid& grid) {
  std::vector<ParallelRays> all;
  for (int code = 14; code < 27; ++code) {
    const Vec3<int> step = {code / 9 - 1, code / 3 % 3 - 1, code % 3 - 1};
    if (!grid.flat || step.z == 0) all.push_back({step});
  }
  return all;
}

/// Calls `work(k)` for each k below `count` on OpenMP threads, and rethrows the first exception.
template <class Work>
void run_in_parallel(std::size_t count, const Work& work) {
  std::vector<std::exception_ptr> failures(count);
#pragma omp parallel for schedule(dynamic)
  for (std::size_t k = 0; k < count; ++k) {
    try {
      work(k);
    } catch (...) {
      failures[k] = std::current_exception();
    }
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

/// The cells in and next to `box`, up to one period beyond a periodic face.
CellRange cells_around(const Grid& grid, const Bounds& box) {
  CellRange range{{}, grid.cells};
  for (int axis = 0; axis < grid.dimensions(); ++axis) {
    const int beyond = grid.periodic[axis] ? grid.cells[axis] : 0;
    const IndexRange along_axis =
        IndexRange{-beyond, grid.cells[axis] + beyond}.within(box.min[axis] - 2, box.max[axis] + 1);
    range.begin[axis] = along_axis.begin;
    range.end[axis] = along_axis.end;
  }
  return range;
}

bool spans_a_period(const Grid& grid, const Bounds& box) {
  for (int axis = 0; axis < grid.dimensions(); ++axis) {
    if (grid.periodic[axis] && box.size()[axis] > grid.cells[axis] - 1) return true;
  }
  return false;
}

/// Gives `flag` to each fluid cell of `target` that has a periodic image among the `inside` cells.
void flag_inside_cells(const Grid& grid, const CellRange& range,
                       const std::vector<std::uint8_t>& inside, std::uint8_t flag,
                       SolidCells& target) {
  const Grid cells = range.grid();
  for (std::int64_t row = 0; row < std::ssize(inside); row += cells.cells.x) {
    const Vec3<int> first = periodic_image(grid, range.begin + cells.cell(row));
    const std::int64_t line = grid.index({0, first.y, first.z});
    for (int k = 0, x = first.x; k < cells.cells.x; ++k, x = x + 1 < grid.cells.x ? x + 1 : 0) {
      if (inside[row + k] != 0) target.set_if_fluid(line + x, flag);
    }
  }
}

class Voxelizer {
 public:
  explicit Voxelizer(const Grid& grid)
      : grid_(grid),
        directions_(link_directions(grid)),
        intersections_(directions_.size()),
        solid_(grid) {}

  void add(const Shape& shape, bool inverted, int body) {
    const Bounds box = bounds(shape);
    const CellRange range = cells_around(grid_, box);
    const std::vector<std::uint8_t> inside =
        range.empty() ? std::vector<std::uint8_t>{}
                      : intersect(shape, range, inverted,
                                  {.body = static_cast<std::uint8_t>(body),
                                   .is_periodic_cavity = inverted && spans_a_period(grid_, box)});
    if (!inverted) {
      flag_inside_cells(grid_, range, inside, body + 1, solid_);
      return;
    }
    SolidCells fluid(grid_);
    flag_inside_cells(grid_, range, inside, 1, fluid);
    for (std::int64_t index = 0; index < grid_.size(); ++index) {
      if (fluid[index] == 0) solid_.set_if_fluid(index, body + 1);
    }
  }

  Voxelization finish() && {
    std::sort(surface_cells_.begin(), surface_cells_.end());
    std::vector<std::vector<CutLink>> links(directions_.size());
    run_in_parallel(directions_.size(), [&](std::size_t k) {
      links[k] = make_cut_links(grid_, solid_, surface_cells_, directions_[k].step,
                                std::move(intersections_[k]));
    });
    Voxelization voxelization{std::move(solid_)};
    for (const auto& part : links) {
      voxelization.links.insert(voxelization.links.end(), part.begin(), part.end());
    }
    return voxelization;
  }

 private:
  /// Records where a shape meets links, and returns which cells of `range` are inside the shape. A
  /// cell whose centre is on the surface counts as solid.
  std::vector<std::uint8_t> intersect(const Shape& shape, const CellRange& range, bool inverted,
                                      const LinkIntersection& prototype) {
    Interior interior = find_interior(grid_, shape, range);
    if (interior.opening) throw OpenMeshError(prototype.body, *interior.opening);
    std::vector<SurfaceIntersections> found(directions_.size());
    run_in_parallel(directions_.size(), [&](std::size_t k) {
      found[k] = intersect_links(grid_, shape, range, directions_[k], prototype);
    });
    for (std::size_t k = 0; k < found.size(); ++k) {
      intersections_[k].insert(intersections_[k].end(), found[k].links.begin(),
                               found[k].links.end());
      for (const Vec3<int> cell : found[k].surface_cells) {
        interior.inside[range.grid().index(cell - range.begin)] = !inverted;
        surface_cells_.push_back(grid_.index(periodic_image(grid_, cell)));
      }
    }
    return std::move(interior.inside);
  }

  Grid grid_;
  std::vector<ParallelRays> directions_;
  /// One list for each of `directions_`.
  std::vector<std::vector<LinkIntersection>> intersections_;
  SolidCells solid_;
  std::vector<std::int64_t> surface_cells_;
};

}  // namespace

OpenMeshError::OpenMeshError(int body, Vec3d point)
    : InputError(fmt::format("the mesh of body {} is open near cell ({:.0f}, {:.0f}, {:.0f}), so "
                             "that it has no clear inside; close it, or give it a thickness",
                             body + 1, std::floor(point.x), std::floor(point.y),
                             std::floor(point.z))),
      body(body),
      point(point) {}

Voxelization voxelize(const Grid& grid, const std::vector<Solid>& solids) {
  assert(std::ssize(solids) <= max_bodies);
  if (solids.empty()) return {};
  Voxelizer voxelizer(grid);
  for (int body = 0; body < std::ssize(solids); ++body) {
    const auto& [shape, inverted] = solids[body];
    if (grid.flat) {
      voxelizer.add(snap_to_flat_grid(shape), inverted, body);
    } else {
      voxelizer.add(shape, inverted, body);
    }
  }
  return std::move(voxelizer).finish();
}

std::vector<VoxelCounts> count_by_body(const Voxelization& voxelization, int bodies) {
  std::vector<VoxelCounts> result(bodies);
  const std::vector<std::int64_t> counts = voxelization.solid.counts(bodies);
  for (int body = 0; body < bodies; ++body) result[body].cells = counts[body + 1];
  for (const CutLink& link : voxelization.links) ++result[link.body].links;
  return result;
}

}  // namespace roil::fluid
