#include "roil/model/geometry/voxelize/cut_links.hpp"

#include <cstring>
#include <optional>
#include <tuple>

namespace roil::fluid {
namespace {

/// A centre that is this near a surface, in steps, is on it. Rounding then can't decide on which
/// side a cell is, and a symmetric body gets symmetric cells.
constexpr double touching_distance = 3e-4;

/// The crossings between two neighbours on a line.
struct Passage {
  int v, u, s;
  double first, last;

  auto place() const { return std::tie(v, u, s); }
};

std::vector<Passage> find_passages(const Crossings& crossings, const Lines& lines,
                                   const Window& window, std::vector<Vec3<int>>& touched) {
  std::vector<Passage> passages;
  for (const auto& [u, v, s, sign] : crossings) {
    if (s < window.begin[lines.axis()] - 1 || s > window.end[lines.axis()]) continue;
    const int before = static_cast<int>(std::floor(s));
    const double part = s - before;
    const Vec3<int> from = lines.cell(u, v, before), to = from + lines.step;
    if (part < touching_distance && window.contains(from)) touched.push_back(from);
    if (part > 1 - touching_distance && window.contains(to)) touched.push_back(to);
    if (!window.contains(from) || !window.contains(to)) continue;
    const Passage passage{v, u, before, part, part};
    if (passages.empty() || passages.back().place() != passage.place()) passages.push_back(passage);
    passages.back().last = part;
  }
  return passages;
}

/// The mean of the two sides undoes their shift, unless they meet different faces.
Passage join_sides(Passage a, const Passage& b) {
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

/// The nearest wall on a link from a fluid cell to one that `Placement::solid` has as `beyond`.
std::optional<Wall> nearest_wall(std::span<const Cut> cuts, bool forwards, int beyond) {
  std::optional<Wall> nearest, last_exit;
  for (const Cut& cut : cuts) {
    if (cut.joined) {
      const Wall wall{forwards ? cut.last : 1 - cut.first, cut.body};
      if (beyond != cut.body + 1) continue;
      if (!last_exit || wall.fraction > last_exit->fraction) last_exit = wall;
    } else if (cut.pierces || beyond != 0) {
      const Wall wall{forwards ? cut.first : 1 - cut.last, cut.body};
      if (!nearest || wall.fraction < nearest->fraction) nearest = wall;
    }
  }
  return last_exit && (!nearest || last_exit->fraction < nearest->fraction) ? last_exit : nearest;
}

/// The indices, in order, of the cells that are solid while the next along `step` is fluid, or the
/// other way round.
std::vector<std::int64_t> find_borders(const Grid& grid, const SolidCells& solid, Vec3<int> step) {
  constexpr int run = 32;
  std::vector<std::int64_t> borders;
  for (std::int64_t row = 0; row < grid.size(); row += grid.cells.x) {
    const Vec3<int> beside = grid.wrap(grid.cell(row) + Vec3<int>{0, step.y, step.z});
    if (!grid.contains(beside)) continue;
    const std::uint8_t *own = solid.row(row), *other = solid.row(grid.index(beside));
    for (int begin = 0; begin < grid.cells.x; begin += run) {
      const int end = std::min(begin + run, grid.cells.x);
      if (end < grid.cells.x && std::memcmp(own + begin, other + begin + step.x, run) == 0)
        continue;
      for (int x = begin; x < end; ++x) {
        const bool leaves = x + step.x == grid.cells.x;
        if (leaves && !grid.periodic.x) continue;
        if ((own[x] == 0) != (other[leaves ? 0 : x + step.x] == 0)) borders.push_back(row + x);
      }
    }
  }
  return borders;
}

}  // namespace

Vec3<int> image_in(const Grid& grid, Vec3<int> cell) {
  if (grid.contains(cell)) return cell;
  for (int axis = 0; axis < 3; ++axis) {
    cell[axis] = (cell[axis] % grid.cells[axis] + grid.cells[axis]) % grid.cells[axis];
  }
  return cell;
}

Cuts find_cuts(const Grid& grid, const Shape& shape, const Window& window, const Lines& lines,
               Cut model) {
  Cuts result;
  const auto sides = find_crossings(shape, lines, window);
  const auto left = find_passages(sides[0], lines, window, result.touched);
  const auto right = find_passages(sides[1], lines, window, result.touched);
  for (auto a = left.begin(), b = right.begin(); a != left.end() || b != right.end();) {
    const bool has_left = a != left.end() && (b == right.end() || a->place() <= b->place());
    model.pierces = has_left && b != right.end() && a->place() == b->place();
    const Passage passage = model.pierces ? join_sides(*a++, *b++) : has_left ? *a++ : *b++;
    model.index = grid.index(image_in(grid, lines.cell(passage.u, passage.v, passage.s)));
    model.first = static_cast<float>(passage.first);
    model.last = static_cast<float>(passage.last);
    result.cuts.push_back(model);
  }
  return result;
}

std::vector<CutLink> make_links(const Grid& grid, const SolidCells& solid,
                                const std::vector<std::int64_t>& touched, Vec3<int> step,
                                std::vector<Cut> cuts) {
  std::stable_sort(cuts.begin(), cuts.end(),
                   [](const Cut& a, const Cut& b) { return a.index < b.index; });
  std::vector<CutLink> links;
  const auto add = [&](Vec3<int> from, Vec3<int> to, bool forwards, std::span<const Cut> between) {
    if (solid[grid.index(from)] != 0) return;
    const int beyond = solid[grid.index(to)];
    std::optional<Wall> wall = nearest_wall(between, forwards, beyond);
    if (!wall && beyond != 0) {
      // The link ends on the surface, or else slips through a crack.
      const bool ends = std::binary_search(touched.begin(), touched.end(), grid.index(to));
      wall = {ends ? 1.0F : 0.5F, static_cast<std::uint8_t>(beyond - 1)};
    }
    if (!wall) return;
    links.push_back(
        {from, (forwards ? step : -step).as<std::int8_t>(), wall->body, wall->fraction});
  };

  const std::vector<std::int64_t> borders = find_borders(grid, solid, step);
  auto cut = cuts.cbegin();
  for (auto border = borders.begin(); border != borders.end() || cut != cuts.cend();) {
    const std::int64_t index = std::min(border != borders.end() ? *border : grid.size(),
                                        cut != cuts.cend() ? cut->index : grid.size());
    if (border != borders.end() && *border == index) ++border;
    const auto first = cut;
    while (cut != cuts.cend() && cut->index == index) ++cut;
    const Vec3<int> cell = grid.cell(index), next = grid.wrap(cell + step);
    add(cell, next, true, {first, cut});
    add(next, cell, false, {first, cut});
  }
  return links;
}

}  // namespace roil::fluid
