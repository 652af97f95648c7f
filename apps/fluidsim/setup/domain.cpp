#include "roil/fluidsim/setup/domain.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "roil/fluidsim/features/list.hpp"

namespace roil::fluidsim {
namespace {

/// In cells. It forgives corners that were rounded to a few digits.
constexpr double rounding = 0.01;

/// Names the counts that make cubes, and the corner that they need if no counts do.
[[noreturn]] void refuse_oblong_cells(const Domain& domain, const deck::Value& cells, Vec3d size) {
  std::vector<std::string> edges;
  std::vector<long> counts;
  Vec3d corner{};
  bool fits = true;
  for (int axis = 0; axis < domain.dimensions(); ++axis) {
    edges.push_back(domain.units.show(size[axis] / domain.grid.cells[axis], Quantity::length));
    counts.push_back(std::max(1L, std::lround(size[axis] / domain.spacing)));
    corner[axis] = static_cast<double>(counts.back());
    fits = fits && std::abs(corner[axis] - size[axis] / domain.spacing) <= rounding;
  }
  cells.fail(fmt::format("the cells are {}, but must be cubes; use [{}]{}",
                         fmt::join(edges, " by "), fmt::join(counts, ", "),
                         fits ? "" : " and move 'max' to " + domain.show(corner)));
}

bool is_periodic(const deck::Value& faces, int axis) {
  const deck::Value &low = faces[face_names[2 * axis]], &high = faces[face_names[2 * axis + 1]];
  const bool wraps = low["type"].text == "periodic";
  if (wraps != (high["type"].text == "periodic")) {
    const deck::Value &periodic = wraps ? low : high, &other = wraps ? high : low;
    other.fail(
        fmt::format("the opposite face is periodic{}; make '{}' a wall, slip, inlet or outlet",
                    periodic.is_default ? " by default" : "", periodic.name));
  }
  return wraps;
}

}  // namespace

Domain::Domain(const deck::Deck& deck) : units(deck.units) {
  const deck::Value& cells = deck["domain"]["cells"];
  for (const deck::Value& face : deck["boundaries"].children) {
    if (is_spectral(deck) && face["type"].text != "periodic") face.fail(needs_the_lattice);
  }
  if (cells.children.size() != 2 && cells.children.size() != 3) {
    cells.fail(fmt::format("expected 2 or 3 values, not {}", cells.children.size()));
  }
  grid = {.cells = {1, 1, 1}, .periodic = {true, true, true}, .flat = cells.children.size() == 2};
  for (int axis = 0; axis < dimensions(); ++axis) {
    grid.cells[axis] = static_cast<int>(cells.children[axis].integer);
    grid.periodic[axis] = is_periodic(deck["boundaries"], axis);
  }
  for (int face = 2 * dimensions(); face < 6; ++face) {
    const deck::Value& keys = deck["boundaries"][face_names[face]];
    if (keys["type"].text != "periodic") keys.fail("a flat domain has no such face");
  }
  if (grid.size() > std::int64_t{1} << 40) cells.fail("these are more than any machine can hold");

  const fluid::Bounds box = corners(deck["domain"]);
  spacing = box.size().x / grid.cells.x;
  origin = {box.min.x, box.min.y, grid.flat ? -spacing / 2 : box.min.z};
  for (int axis = 1; axis < dimensions(); ++axis) {
    if (is_spectral(deck)) {
      stretch[axis] = box.size()[axis] / grid.cells[axis] / spacing;
    } else if (std::abs(box.size()[axis] / spacing - grid.cells[axis]) > rounding) {
      refuse_oblong_cells(*this, cells, box.size());
    }
  }
}

void Domain::check_length(const deck::Value& list) const {
  if (std::ssize(list.children) == dimensions()) return;
  list.fail(fmt::format("expected {} values, as 'domain.cells' has, not {}", dimensions(),
                        list.children.size()));
}

Vec3d Domain::vector(const deck::Value& list) const {
  check_length(list);
  return {list.children[0].number, list.children[1].number,
          grid.flat ? 0 : list.children[2].number};
}

Vec3d Domain::direction(const deck::Value& list) const {
  const Vec3d along = vector(list);
  if (norm(along) == 0) list.fail("a direction can't be zero");
  return along / norm(along);
}

fluid::Bounds Domain::corners(const deck::Value& keys) const {
  const fluid::Bounds box{vector(keys["min"]), vector(keys["max"])};
  for (int axis = 0; axis < dimensions(); ++axis) {
    if (box.size()[axis] > 0) continue;
    keys["max"].children[axis].fail(
        fmt::format("must be above that of 'min', {}", keys["min"].children[axis].text));
  }
  return box;
}

double Domain::coordinate(const deck::Value& value, int axis) const {
  const double edge = spacing * stretch[axis], at = (value.number - origin[axis]) / edge,
               end = grid.cells[axis];
  if (at < -rounding || at > end + rounding) {
    value.fail(fmt::format("{} is outside the domain; keep {} between {} and {}", value.text,
                           axis_names[axis], units.show(origin[axis], Quantity::length),
                           units.show(origin[axis] + end * edge, Quantity::length)));
  }
  return std::clamp(at, 0.0, end);
}

Vec3d Domain::point(const deck::Value& list) const {
  check_length(list);
  Vec3d at{0, 0, 0.5};
  for (int axis = 0; axis < dimensions(); ++axis) at[axis] = coordinate(list.children[axis], axis);
  return at;
}

std::vector<Vec3d> Domain::points(const deck::Value& lists) const {
  if (lists.children.empty()) lists.fail("has no point");
  std::vector<Vec3d> found;
  found.reserve(lists.children.size());
  for (const deck::Value& list : lists.children) found.push_back(point(list));
  return found;
}

fluid::Bounds Domain::region(const deck::Value& keys) const {
  fluid::Bounds part = bounds();
  const deck::Value* given = keys.find("region");
  if (!given) return part;
  const fluid::Bounds box = corners(*given);
  for (int axis = 0; axis < dimensions(); ++axis) {
    part.min[axis] = std::max(part.min[axis], to_lattice(box.min)[axis]);
    part.max[axis] = std::min(part.max[axis], to_lattice(box.max)[axis]);
    if (part.size()[axis] <= 0)
      given->fail("is outside the domain, which reaches " + show(bounds()));
  }
  return part;
}

std::vector<Vec3d> Domain::spread() const {
  const auto along = [&](int axis) {
    const int cells = grid.cells[axis], count = std::min(cells, grid.flat ? 129 : 33);
    std::vector<double> centres(count, 0.5);
    for (int i = 1; i < count; ++i) centres[i] += std::floor(i * (cells - 1.0) / (count - 1));
    return centres;
  };
  const std::vector<double> xs = along(0), ys = along(1);
  std::vector<Vec3d> centres;
  for (const double z : along(2)) {
    for (const double y : ys) {
      for (const double x : xs) centres.push_back({x, y, z});
    }
  }
  return centres;
}

std::string Domain::show(Vec3d point) const {
  std::vector<std::string> parts(dimensions());
  for (int axis = 0; axis < dimensions(); ++axis) {
    parts[axis] = units.show(from_lattice(point)[axis], Quantity::length);
  }
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

std::string Domain::show(const fluid::Bounds& bounds) const {
  return fmt::format("from {} to {}", show(bounds.min), show(bounds.max));
}

}  // namespace roil::fluidsim
