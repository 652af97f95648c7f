#pragma once

// Where the lines through cell centres meet a shape.

#include <array>
#include <span>
#include <vector>

#include "roil/model/geometry/grid.hpp"
#include "roil/model/geometry/triangle.hpp"

namespace roil::fluid {

/// The cells from `begin` up to, and without, `end`. They may reach beyond a periodic face.
struct Window {
  Vec3<int> begin, end;

  bool empty() const { return begin.x >= end.x || begin.y >= end.y || begin.z >= end.z; }
  Grid grid() const { return {end - begin, {}, false}; }
  bool contains(Vec3<int> cell) const { return grid().contains(cell - begin); }
};

/// All lines along `step`. Each has two whole numbers u and v, and along it s counts the steps.
struct Lines {
  /// Its first component that isn't zero is 1, and s is the cell's number along that axis.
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

  /// u, v and s of a point in lattice coordinates.
  Vec3d coordinates(Vec3d point) const {
    const Vec3d cell = point - Grid::centre({});
    const double s = cell[axis()];
    return {cell[u_axis()] - step[u_axis()] * s, cell[v_axis()] - step[v_axis()] * s, s};
  }
};

struct Crossing {
  int u, v;
  double s;
  /// Opposite on the way in and on the way out.
  int sign;
};

/// By line, and then along it. Faces inside a mesh's overlapping parts are left out.
using Crossings = std::vector<Crossing>;

/// The crossings of the lines through `window`, once with the lines moved a hair's breadth to one
/// side and once to the other. A line that only grazes an edge or a face misses it in one of them.
std::array<Crossings, 2> find_crossings(const Shape& shape, const Lines& lines,
                                        const Window& window);

/// Calls `visit(crossings, closes)` for each line. It closes if it leaves as often as it enters.
template <class Visit>
void for_each_line(const Crossings& all, const Visit& visit) {
  for (std::size_t begin = 0, end = 0; begin < all.size(); begin = end) {
    int winding = 0;
    for (; end < all.size() && all[end].u == all[begin].u && all[end].v == all[begin].v; ++end) {
      winding += all[end].sign;
    }
    visit(std::span<const Crossing>(&all[begin], end - begin), winding == 0);
  }
}

}  // namespace roil::fluid
