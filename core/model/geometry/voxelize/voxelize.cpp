#include "roil/model/geometry/voxelize/voxelize.hpp"

#include <cassert>
#include <exception>

#include <fmt/core.h>

#include "roil/model/geometry/voxelize/cut_links.hpp"
#include "roil/model/geometry/voxelize/interior.hpp"

namespace roil::fluid {
namespace {

/// One of each pair of opposite directions.
std::vector<Lines> link_lines(const Grid& grid) {
  std::vector<Lines> all;
  for (int code = 14; code < 27; ++code) {
    const Vec3<int> step = {code / 9 - 1, code / 3 % 3 - 1, code % 3 - 1};
    if (!grid.flat || step.z == 0) all.push_back({step});
  }
  return all;
}

/// Calls `work` with each number below `count`, on all threads.
template <class Work>
void share_out(std::size_t count, const Work& work) {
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
Window window_around(const Grid& grid, const Bounds& box) {
  Window window{{}, grid.cells};
  for (int axis = 0; axis < grid.dimensions(); ++axis) {
    const int beyond = grid.periodic[axis] ? grid.cells[axis] : 0;
    const Span span =
        Span{-beyond, grid.cells[axis] + beyond}.between(box.min[axis] - 2, box.max[axis] + 1);
    window.begin[axis] = span.begin;
    window.end[axis] = span.end;
  }
  return window;
}

bool spans_a_period(const Grid& grid, const Bounds& box) {
  for (int axis = 0; axis < grid.dimensions(); ++axis) {
    if (grid.periodic[axis] && box.size()[axis] > grid.cells[axis] - 1) return true;
  }
  return false;
}

/// Sets the cells of `target` that are zero, and whose image in `window` is inside, to `value`.
void paint(const Grid& grid, const Window& window, const std::vector<std::uint8_t>& inside,
           std::uint8_t value, SolidCells& target) {
  const Grid cells = window.grid();
  for (std::int64_t row = 0; row < std::ssize(inside); row += cells.cells.x) {
    const Vec3<int> first = image_in(grid, window.begin + cells.cell(row));
    const std::int64_t line = grid.index({0, first.y, first.z});
    for (int k = 0, x = first.x; k < cells.cells.x; ++k, x = x + 1 < grid.cells.x ? x + 1 : 0) {
      if (inside[row + k] != 0) target.claim(line + x, value);
    }
  }
}

class Placer {
 public:
  explicit Placer(const Grid& grid)
      : grid_(grid), lines_(link_lines(grid)), cuts_(lines_.size()), solid_(grid) {}

  void add(const Shape& shape, bool inverted, int body) {
    const Bounds box = bounds(shape);
    const Window window = window_around(grid_, box);
    const std::vector<std::uint8_t> inside =
        window.empty() ? std::vector<std::uint8_t>{}
                       : trace(shape, window, inverted,
                               {.body = static_cast<std::uint8_t>(body),
                                .joined = inverted && spans_a_period(grid_, box)});
    if (!inverted) {
      paint(grid_, window, inside, body + 1, solid_);
      return;
    }
    SolidCells fluid(grid_);
    paint(grid_, window, inside, 1, fluid);
    for (std::int64_t index = 0; index < grid_.size(); ++index) {
      if (fluid[index] == 0) solid_.claim(index, body + 1);
    }
  }

  Placement finish() && {
    std::sort(touched_.begin(), touched_.end());
    std::vector<std::vector<CutLink>> links(lines_.size());
    share_out(lines_.size(), [&](std::size_t k) {
      links[k] = make_links(grid_, solid_, touched_, lines_[k].step, std::move(cuts_[k]));
    });
    Placement placement{std::move(solid_)};
    for (const auto& part : links) {
      placement.links.insert(placement.links.end(), part.begin(), part.end());
    }
    return placement;
  }

 private:
  /// Notes a shape's cuts, and returns the window's cells that are inside. Those on the surface
  /// go with the solid side.
  std::vector<std::uint8_t> trace(const Shape& shape, const Window& window, bool inverted,
                                  const Cut& model) {
    Interior interior = find_interior(grid_, shape, window);
    if (interior.opening) throw OpenMesh(model.body, *interior.opening);
    std::vector<Cuts> found(lines_.size());
    share_out(lines_.size(),
              [&](std::size_t k) { found[k] = find_cuts(grid_, shape, window, lines_[k], model); });
    for (std::size_t k = 0; k < found.size(); ++k) {
      cuts_[k].insert(cuts_[k].end(), found[k].cuts.begin(), found[k].cuts.end());
      for (const Vec3<int> cell : found[k].touched) {
        interior.inside[window.grid().index(cell - window.begin)] = !inverted;
        touched_.push_back(grid_.index(image_in(grid_, cell)));
      }
    }
    return std::move(interior.inside);
  }

  Grid grid_;
  std::vector<Lines> lines_;
  /// By the direction of the lines.
  std::vector<std::vector<Cut>> cuts_;
  SolidCells solid_;
  std::vector<std::int64_t> touched_;
};

}  // namespace

OpenMesh::OpenMesh(int body, Vec3d point)
    : InputError(fmt::format("the mesh of body {} is open near cell ({:.0f}, {:.0f}, {:.0f}), so "
                             "that it has no clear inside; close it, or give it a thickness",
                             body + 1, std::floor(point.x), std::floor(point.y),
                             std::floor(point.z))),
      body(body),
      point(point) {}

Placement place(const Grid& grid, const std::vector<Solid>& solids) {
  assert(std::ssize(solids) <= max_bodies);
  if (solids.empty()) return {};
  Placer placer(grid);
  for (int body = 0; body < std::ssize(solids); ++body) {
    const auto& [shape, inverted] = solids[body];
    if (grid.flat) {
      placer.add(through_plane(shape), inverted, body);
    } else {
      placer.add(shape, inverted, body);
    }
  }
  return std::move(placer).finish();
}

std::vector<Footprint> footprints(const Placement& placement, int bodies) {
  std::vector<Footprint> result(bodies);
  const std::vector<std::int64_t> counts = placement.solid.counts(bodies);
  for (int body = 0; body < bodies; ++body) result[body].cells = counts[body + 1];
  for (const CutLink& link : placement.links) ++result[link.body].links;
  return result;
}

}  // namespace roil::fluid
