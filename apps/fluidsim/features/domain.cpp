// The domain: its corners, its cells, and which of its axes are periodic.

#include <algorithm>
#include <cmath>
#include <cstdint>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "roil/fluidsim/features/features.hpp"

namespace roil::fluidsim {
namespace {

deck::Key domain_key() {
  deck::Key key = corners_key("domain", "its corners and its cells");
  key.parts.push_back(
      deck::list_of(
          deck::integer("cells", "along each axis")
              .about("Two numbers make a 2D flow, in which every point and vector has two "
                     "values too. The lattice's cells must come out as cubes.")
              .positive()
              .at_most(lbm::max_cells_per_axis))
          .or_else("cell_size"));
  key.parts.push_back(length_key("cell_size", "the edge of a cell")
                          .about("For the lattice, in place of `cells`. With `refine`, it is that "
                                 "of the coarsest cells. Corners with two values make a 2D flow.")
                          .positive()
                          .optional());
  return key;
}

/// Suggests the counts that make the cells cubes and, if no counts do, the corner that they need.
[[noreturn]] void refuse_non_cubic_cells(const Domain& domain, const deck::Value& cells,
                                         Vec3d size) {
  std::vector<std::string> edges;
  std::vector<long> counts;
  Vec3d corner{};
  bool fits = true;
  for (int axis = 0; axis < domain.dimensions(); ++axis) {
    edges.push_back(domain.units.show(size[axis] / domain.grid.cells[axis], Quantity::length));
    counts.push_back(std::max(1L, std::lround(size[axis] / domain.spacing)));
    corner[axis] = static_cast<double>(counts.back());
    fits =
        fits && std::abs(corner[axis] - size[axis] / domain.spacing) <= Domain::rounding_tolerance;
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

/// A grid of one cell. `list` has a value for each axis.
fluid::Grid read_axes(const deck::Value& list, const deck::Value& faces) {
  if (list.children.size() != 2 && list.children.size() != 3) {
    list.fail(fmt::format("expected 2 or 3 values, not {}", list.children.size()));
  }
  fluid::Grid grid{
      .cells = {1, 1, 1}, .periodic = {true, true, true}, .flat = list.children.size() == 2};
  for (int axis = 0; axis < grid.dimensions(); ++axis)
    grid.periodic[axis] = is_periodic(faces, axis);
  for (int face = 2 * grid.dimensions(); face < 6; ++face) {
    const deck::Value& keys = faces[face_names[face]];
    if (keys["type"].text != "periodic") keys.fail("a flat domain has no such face");
  }
  return grid;
}

/// The number of cells of the given size along an axis, which must be whole.
int count_cells(const Domain& domain, const deck::Value& keys, const fluid::Bounds& box, int axis) {
  const deck::Value& size = keys["cell_size"];
  const double count = box.size()[axis] / size.number, whole = std::max(1.0, std::round(count));
  if (whole > lbm::max_cells_per_axis) {
    size.fail(fmt::format("makes {:.0f} cells along {}, and the limit is {}", whole,
                          axis_names[axis], lbm::max_cells_per_axis));
  }
  if (std::abs(count - whole) > Domain::rounding_tolerance) {
    size.fail(
        fmt::format("makes {:.6g} cells along {}, which must be whole; move that of 'max' to {}",
                    count, axis_names[axis],
                    domain.units.show(box.min[axis] + whole * size.number, Quantity::length)));
  }
  return static_cast<int>(whole);
}

void check_domain_keys(const deck::Deck& deck) {
  require_lattice(deck, deck["domain"].find("cell_size"));
}

void read_domain(Setup& setup) {
  const deck::Value& keys = setup.deck["domain"];
  Domain& domain = setup.domain;
  const deck::Value* size = keys.find("cell_size");
  domain.has_cell_size = size != nullptr;
  fluid::Grid& grid = domain.grid =
      read_axes(keys[size ? "min" : "cells"], setup.deck["boundaries"]);
  const fluid::Bounds box = domain.read_corners(keys);
  for (int axis = 0; axis < grid.dimensions(); ++axis)
    grid.cells[axis] = size ? count_cells(domain, keys, box, axis)
                            : static_cast<int>(keys["cells"].children[axis].integer);
  if (grid.size() > std::int64_t{1} << 40)
    (size ? *size : keys["cells"]).fail("these are more than any machine can hold");
  setup.flow.grid = grid;
  domain.spacing = size ? size->number : box.size().x / grid.cells.x;
  domain.origin = {box.min.x, box.min.y, grid.flat ? -domain.spacing / 2 : box.min.z};
  for (int axis = 1; axis < grid.dimensions(); ++axis) {
    if (setup.spectral) {
      domain.aspect[axis] = box.size()[axis] / grid.cells[axis] / domain.spacing;
    } else if (std::abs(box.size()[axis] / domain.spacing - grid.cells[axis]) >
               Domain::rounding_tolerance) {
      refuse_non_cubic_cells(domain, keys["cells"], box.size());
    }
  }
}

}  // namespace

Feature domain_feature() {
  return {.keys = {.top = {domain_key()}}, .check_keys = check_domain_keys, .read = read_domain};
}

}  // namespace roil::fluidsim
