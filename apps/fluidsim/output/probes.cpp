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

/// In cells. A parabola needs three layers of them on one side of a wall.
constexpr double fit_radius = 3.1;
/// A narrower weight follows a thin boundary layer better, and passes more noise on.
constexpr double fit_width_squared = 1.4;
/// No point is farther from the centre of its cell.
constexpr double half_diagonal = 0.87;
/// A point that seems this deep in a body may still be meant to lie on it.
constexpr double skin = 0.25, thin_skin = 0.02;

Vec3<int> cell_holding(Vec3d point) {
  return Vec3d{std::floor(point.x), std::floor(point.y), std::floor(point.z)}.as<int>();
}

/// The weights that give the value at `point` of a polynomial fitted by weighted least squares.
/// Where there are too few cells for its degree, and it would amplify noise, the degree is lowered.
std::vector<double> fit(const std::vector<Vec3<int>>& cells, Vec3d point, int degree) {
  constexpr int most_terms = 10;
  const int terms = degree == 2 ? most_terms : degree == 1 ? 4 : 1;
  std::vector<std::array<double, most_terms>> rows;
  std::vector<double> weights;
  LinearSystem<most_terms> normal{};
  for (const Vec3<int> cell : cells) {
    const auto [x, y, z] = Grid::centre(cell) - point;
    rows.push_back({1, x, y, z, x * x, y * y, z * z, x * y, y * z, z * x});
    weights.push_back(std::exp(-(x * x + y * y + z * z) / fit_width_squared));
    for (int i = 0; i < terms; ++i) {
      for (int j = 0; j < terms; ++j) {
        normal.matrix[i][j] += weights.back() * rows.back()[i] * rows.back()[j];
      }
    }
  }
  // This settles the terms that the cells leave open, such as those in z for a flat grid.
  for (int i = 1; i < most_terms; ++i) normal.matrix[i][i] += i < 4 ? 1e-9 : 1e-6;
  double first_row[most_terms] = {1};
  normal.factor();
  normal.solve(first_row);
  double gain = 0;
  for (std::size_t k = 0; k < cells.size(); ++k) {
    weights[k] *= std::inner_product(rows[k].begin(), rows[k].begin() + terms, first_row, 0.0);
    gain += std::abs(weights[k]);
  }
  return gain < 12 || degree == 0 ? weights : fit(cells, point, degree - 1);
}

}  // namespace

Probes::Probes(const Grid& grid, const fluid::Voxelization& placement)
    : grid_(grid), placement_(placement) {
  for (const fluid::CutLink& link : placement.links) {
    const Vec3<int> step = link.step.as<int>();
    if (is_fluid(link.cell + step)) thin_.emplace(grid.index(link.cell), step);
  }
}

bool Probes::add_point(Vec3d point) {
  if (interpolate(point)) return true;
  // Behind a thin wall, the nearest cell is on the wrong side.
  Cells tried;
  for (const Vec3<int> seed : around(point, 2 * half_diagonal)) {
    if (!is_fluid(seed) || std::count(tried.begin(), tried.end(), seed) > 0) continue;
    const Cells cells = reached(seed, point);
    if (!is_behind_wall(point, cells)) {
      close(cells, fit(cells, point, 2));
      return true;
    }
    tried.insert(tried.end(), cells.begin(), cells.end());
  }
  Cells near = around(point, 2 * half_diagonal);
  std::stable_partition(near.begin(), near.end(), [&](Vec3<int> cell) { return !is_fluid(cell); });
  close({near.front()}, {1});
  return false;
}

void Probes::add_surface_point(Vec3d point, Vec3d normal) {
  const Vec3d ahead = point + normal * half_diagonal;
  for (const Vec3<int> seed : around(ahead, 1.2)) {
    if (!is_fluid(seed)) continue;
    const Cells cells = reached(seed, point);
    return close(cells, fit(cells, point, 2));
  }
  close({}, {});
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
  return index && placement_.solid[*index] == 0;
}

/// Whether the link from a fluid cell leads to another, and meets no wall.
bool Probes::is_open(Vec3<int> cell, Vec3<int> step) const {
  const auto [first, last] = thin_.equal_range(*index_of(cell));
  return is_fluid(cell + step) &&
         std::none_of(first, last, [&](const auto& entry) { return entry.second == step; });
}

/// The domain's cells within `radius`, the nearest first.
Probes::Cells Probes::around(Vec3d point, double radius) const {
  const auto distance = [&](Vec3<int> cell) { return norm_squared(Grid::centre(cell) - point); };
  const int reach = static_cast<int>(std::lround(radius)), depth = grid_.flat ? 0 : reach;
  const Vec3<int> half = {reach, reach, depth};
  const fluid::Region window{cell_holding(point) - half, half * 2 + Vec3<int>{1, 1, 1}};
  Cells cells;
  for (std::int64_t k = 0; k < window.size(); ++k) {
    const Vec3<int> cell = window.cell(k);
    if (distance(cell) <= radius * radius && index_of(cell)) cells.push_back(cell);
  }
  std::stable_sort(cells.begin(), cells.end(),
                   [&](Vec3<int> a, Vec3<int> b) { return distance(a) < distance(b); });
  return cells;
}

/// The fluid cells near `point` that `seed` leads to without passing a wall.
Probes::Cells Probes::reached(Vec3<int> seed, Vec3d point) const {
  Cells cells = {seed};
  for (std::size_t next = 0; next < cells.size(); ++next) {
    for (int side = 0; side < 2 * grid_.dimensions(); ++side) {
      Vec3<int> step{};
      step[side / 2] = side % 2 * 2 - 1;
      const Vec3<int> cell = cells[next] + step;
      if (norm_squared(Grid::centre(cell) - point) <= fit_radius * fit_radius &&
          std::find(cells.begin(), cells.end(), cell) == cells.end() &&
          is_open(cells[next], step)) {
        cells.push_back(cell);
      }
    }
  }
  return cells;
}

/// Judges by the nearest place where a link of `cells` meets a wall. The links around it sum to the
/// wall's normal.
bool Probes::is_behind_wall(Vec3d point, const Cells& cells) {
  if (links_.empty()) {
    for (const fluid::CutLink& link : placement_.links) {
      links_.emplace_back(grid_.index(link.cell), &link);
    }
    std::sort(links_.begin(), links_.end());
  }
  Vec3d inwards{}, nearest{std::numeric_limits<double>::infinity()};
  bool is_thin = false;
  for (const Vec3<int> cell : cells) {
    const std::int64_t index = *index_of(cell);
    auto entry = std::partition_point(links_.begin(), links_.end(),
                                      [&](const auto& each) { return each.first < index; });
    for (; entry != links_.end() && entry->first == index; ++entry) {
      const Vec3<int> step = entry->second->step.as<int>();
      const Vec3d beyond = point - Grid::centre(cell) - step.as<double>() * entry->second->fraction;
      inwards += step.as<double>() * std::exp(-norm_squared(beyond));
      if (norm(beyond) >= norm(nearest)) continue;
      nearest = beyond;
      is_thin = is_fluid(cell + step);
    }
  }
  return norm(inwards) > 0 && dot(nearest, inwards) > (is_thin ? thin_skin : skin) * norm(inwards);
}

/// Returns false unless the cells around `point` are fluid, with no wall between them.
bool Probes::interpolate(Vec3d point) {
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
    const auto is_joined = [&](Vec3<int> other) { return is_open(cell, other - cell); };
    if (!is_fluid(cell) || !std::all_of(cells.begin(), cells.end(), is_joined)) return false;
    cells.push_back(cell);
    weights.push_back(weight);
  }
  close(cells, weights);
  return true;
}

void Probes::close(const Cells& cells, const std::vector<double>& weights) {
  for (std::size_t k = 0; k < cells.size(); ++k) {
    const std::int64_t index = *index_of(cells[k]);
    const auto [entry, is_new] = numbers_.emplace(index, cells_.size());
    if (is_new) cells_.push_back(grid_.cell(index));
    terms_.push_back({entry->second, static_cast<float>(weights[k])});
  }
  starts_.push_back(terms_.size());
}

}  // namespace roil::fluidsim
