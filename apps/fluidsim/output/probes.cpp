#include "roil/fluidsim/output/probes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "roil/device/loops/linear_system.hpp"

namespace roil::fluidsim {
namespace {

using fluid::Grid;

/// In cells. A quadratic needs three layers of cells on one side of a wall.
constexpr double fit_radius = 3.1;
/// The w^2 of the weight exp(-r^2 / w^2). A narrower weight follows a thin boundary layer better,
/// but amplifies noise more.
constexpr double fit_width_squared = 1.4;
/// Half of a cell's diagonal: no point is farther than this from the centre of its cell.
constexpr double half_diagonal = 0.87;
/// A point up to this many cells behind a wall counts as on the wall.
constexpr double surface_tolerance = 0.25, thin_wall_links_skin = 0.02;

Vec3<int> cell_holding(Vec3d point) {
  return Vec3d{std::floor(point.x), std::floor(point.y), std::floor(point.z)}.as<int>();
}

/// The weights that give the value at `point` of a polynomial fitted by weighted least squares.
/// If the cells are too few for `degree`, so that the fit would amplify noise, a lower one is used.
std::vector<double> least_squares_weights(const std::vector<Vec3<int>>& cells, Vec3d point,
                                          int degree) {
  constexpr int max_terms = 10;
  const int terms = degree == 2 ? max_terms : degree == 1 ? 4 : 1;
  std::vector<std::array<double, max_terms>> rows;
  std::vector<double> weights;
  LinearSystem<max_terms> normal_equations{};
  for (const Vec3<int> cell : cells) {
    const auto [x, y, z] = Grid::centre(cell) - point;
    rows.push_back({1, x, y, z, x * x, y * y, z * z, x * y, y * z, z * x});
    weights.push_back(std::exp(-(x * x + y * y + z * z) / fit_width_squared));
    for (int i = 0; i < terms; ++i) {
      for (int j = 0; j < terms; ++j) {
        normal_equations.matrix[i][j] += weights.back() * rows.back()[i] * rows.back()[j];
      }
    }
  }
  // Tikhonov regularisation fixes the terms that the cells leave open, such as z in a flat grid.
  for (int i = 1; i < max_terms; ++i) normal_equations.matrix[i][i] += i < 4 ? 1e-9 : 1e-6;
  double first_row[max_terms] = {1};
  normal_equations.factor();
  normal_equations.solve(first_row);
  double amplification = 0;
  for (std::size_t k = 0; k < cells.size(); ++k) {
    weights[k] *= std::inner_product(rows[k].begin(), rows[k].begin() + terms, first_row, 0.0);
    amplification += std::abs(weights[k]);
  }
  return amplification < 12 || degree == 0 ? weights
                                           : least_squares_weights(cells, point, degree - 1);
}

}  // namespace

Probes::Probes(const Grid& grid, const fluid::Voxelization& voxels) : grid_(grid), voxels_(voxels) {
  for (const fluid::CutLink& link : voxels.links) {
    const Vec3<int> step = link.step.as<int>();
    if (is_fluid(link.cell + step)) thin_wall_links_.emplace(grid.index(link.cell), step);
  }
}

bool Probes::add_point(Vec3d point) {
  if (try_trilinear(point)) return true;
  // Near a thin wall the nearest cell may be on the wrong side, so other seeds are tried too.
  Cells tried;
  for (const Vec3<int> seed : cells_near(point, 2 * half_diagonal)) {
    if (!is_fluid(seed) || std::count(tried.begin(), tried.end(), seed) > 0) continue;
    const Cells cells = flood_fill(seed, point);
    if (!is_behind_wall(point, cells)) {
      add_stencil(cells, least_squares_weights(cells, point, 2));
      return true;
    }
    tried.insert(tried.end(), cells.begin(), cells.end());
  }
  Cells near = cells_near(point, 2 * half_diagonal);
  std::stable_partition(near.begin(), near.end(), [&](Vec3<int> cell) { return !is_fluid(cell); });
  add_stencil({near.front()}, {1});
  return false;
}

void Probes::add_surface_point(Vec3d point, Vec3d normal) {
  const Vec3d ahead = point + normal * half_diagonal;
  for (const Vec3<int> seed : cells_near(ahead, 1.2)) {
    if (!is_fluid(seed)) continue;
    const Cells cells = flood_fill(seed, point);
    return add_stencil(cells, least_squares_weights(cells, point, 2));
  }
  add_stencil({}, {});
}

std::optional<std::int64_t> Probes::index_of(Vec3<int> cell) const {
  for (int axis = 0; axis < 3; ++axis) {
    const int count = grid_.cells[axis];
    if (grid_.periodic[axis]) cell[axis] = (cell[axis] % count + count) % count;
  }
  return grid_.contains(cell) ? std::optional(grid_.index(cell)) : std::nullopt;
}

bool Probes::is_fluid(Vec3<int> cell) const {
  const auto index = index_of(cell);
  return index && voxels_.solid[*index] == 0;
}

/// Whether the link from a fluid cell leads to another fluid cell, and meets no wall.
bool Probes::is_open_link(Vec3<int> cell, Vec3<int> step) const {
  const auto [first, last] = thin_wall_links_.equal_range(*index_of(cell));
  return is_fluid(cell + step) &&
         std::none_of(first, last, [&](const auto& entry) { return entry.second == step; });
}

/// The domain's cells within `radius`, the nearest first.
Probes::Cells Probes::cells_near(Vec3d point, double radius) const {
  const auto distance = [&](Vec3<int> cell) { return norm_squared(Grid::centre(cell) - point); };
  const int reach = static_cast<int>(std::lround(radius)), depth = grid_.flat ? 0 : reach;
  const Vec3<int> half = {reach, reach, depth};
  const fluid::Region neighbourhood{cell_holding(point) - half, half * 2 + Vec3<int>{1, 1, 1}};
  Cells cells;
  for (std::int64_t k = 0; k < neighbourhood.size(); ++k) {
    const Vec3<int> cell = neighbourhood.cell(k);
    if (distance(cell) <= radius * radius && index_of(cell)) cells.push_back(cell);
  }
  std::stable_sort(cells.begin(), cells.end(),
                   [&](Vec3<int> a, Vec3<int> b) { return distance(a) < distance(b); });
  return cells;
}

/// The fluid cells within `fit_radius` of `point` that are connected to `seed` by open links.
Probes::Cells Probes::flood_fill(Vec3<int> seed, Vec3d point) const {
  Cells cells = {seed};
  for (std::size_t next = 0; next < cells.size(); ++next) {
    for (int side = 0; side < 2 * grid_.dimensions(); ++side) {
      Vec3<int> step{};
      step[side / 2] = side % 2 * 2 - 1;
      const Vec3<int> cell = cells[next] + step;
      if (norm_squared(Grid::centre(cell) - point) <= fit_radius * fit_radius &&
          std::find(cells.begin(), cells.end(), cell) == cells.end() &&
          is_open_link(cells[next], step)) {
        cells.push_back(cell);
      }
    }
  }
  return cells;
}

/// Whether a wall separates `point` from `cells`. The wall is taken as the plane through the
/// nearest point at which a link of `cells` is cut. Its normal is a weighted sum of the cut links.
bool Probes::is_behind_wall(Vec3d point, const Cells& cells) {
  if (sorted_links_.empty()) {
    for (const fluid::CutLink& link : voxels_.links) {
      sorted_links_.emplace_back(grid_.index(link.cell), &link);
    }
    std::sort(sorted_links_.begin(), sorted_links_.end());
  }
  Vec3d inwards{}, nearest{std::numeric_limits<double>::infinity()};
  bool is_thin = false;
  for (const Vec3<int> cell : cells) {
    const std::int64_t index = *index_of(cell);
    auto entry = std::partition_point(sorted_links_.begin(), sorted_links_.end(),
                                      [&](const auto& each) { return each.first < index; });
    for (; entry != sorted_links_.end() && entry->first == index; ++entry) {
      const Vec3<int> step = entry->second->step.as<int>();
      const Vec3d beyond = point - Grid::centre(cell) - step.as<double>() * entry->second->fraction;
      inwards += step.as<double>() * std::exp(-norm_squared(beyond));
      if (norm(beyond) >= norm(nearest)) continue;
      nearest = beyond;
      is_thin = is_fluid(cell + step);
    }
  }
  return norm(inwards) > 0 &&
         dot(nearest, inwards) >
             (is_thin ? thin_wall_links_skin : surface_tolerance) * norm(inwards);
}

/// Adds a trilinear stencil, if the cells around `point` are fluid and have no wall between them.
bool Probes::try_trilinear(Vec3d point) {
  const Vec3<int> low = cell_holding(point - Vec3d{0.5, 0.5, 0.5});
  const Vec3d above = point - Grid::centre(low);
  Cells cells;
  std::vector<double> weights;
  for (int corner = 0; corner < 8; ++corner) {
    const Vec3<int> side = {corner % 2, corner / 2 % 2, corner / 4};
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) weight *= side[axis] ? above[axis] : 1 - above[axis];
    // Rounding must not bring in the solid neighbour of a point at a cell's centre.
    if (weight < 1e-12) continue;
    const Vec3<int> cell = low + side;
    const auto is_joined = [&](Vec3<int> other) { return is_open_link(cell, other - cell); };
    if (!is_fluid(cell) || !std::all_of(cells.begin(), cells.end(), is_joined)) return false;
    cells.push_back(cell);
    weights.push_back(weight);
  }
  add_stencil(cells, weights);
  return true;
}

void Probes::add_stencil(const Cells& cells, const std::vector<double>& weights) {
  for (std::size_t k = 0; k < cells.size(); ++k) {
    const std::int64_t index = *index_of(cells[k]);
    const auto [entry, is_new] = positions_.emplace(index, cells_.size());
    if (is_new) cells_.push_back(grid_.cell(index));
    terms_.push_back({entry->second, static_cast<float>(weights[k])});
  }
  starts_.push_back(terms_.size());
}

}  // namespace roil::fluidsim
