#include "roil/flow/lbm/setup/initial_state.hpp"

#include <algorithm>
#include <cmath>

#include "roil/flow/lbm/setup/poisson.hpp"
#include "roil/model/geometry/interpolation.hpp"

namespace roil::lbm {

InitialState::InitialState(const Settings& settings, const flow::Halo& halo,
                           const InitialState* coarser)
    : settings_(settings), slab_(halo.slab()), coarser_(coarser) {
  if (!settings.initial_velocity) return;
  // A wind tunnel's uniform start has no stress and no pressure, and so needs no arrays.
  uniform_velocity_ = settings.initial_velocity(Grid::centre({}), 0).as<float>();
  if (halo.ranks().max(is_uniform() ? 0.0 : 1.0) == 0) return;
  velocity_.resize(slab_.grid.size());
#pragma omp parallel for
  for (std::int64_t index = 0; index < slab_.grid.size(); ++index)
    velocity_[index] = stated_velocity(index);
  if (!settings.initial_pressure) solve_pressure(halo);
}

Vec3<float> InitialState::stated_velocity(std::int64_t index) const {
  const Vec3d point = Grid::centre(slab_.to_global(slab_.grid.cell(index)));
  return settings_.initial_velocity(point, 0).as<float>();
}

bool InitialState::is_uniform() const {
  bool uniform = true;
#pragma omp parallel for reduction(&& : uniform)
  for (std::int64_t index = 0; index < slab_.grid.size(); ++index)
    uniform = uniform && stated_velocity(index) == uniform_velocity_;
  return uniform;
}

Vec3<float> InitialState::derivative(Vec3<int> cell, int axis) const {
  const Grid& grid = slab_.grid;
  float span = 0;
  const auto towards = [&](int direction) {
    Vec3<int> other = cell;
    other[axis] += direction;
    other = grid.wrap(other);
    span += grid.contains(other);
    return velocity_[grid.index(grid.contains(other) ? other : cell)];
  };
  const Vec3<float> difference = towards(1) - towards(-1);
  return span > 0 ? difference / span : difference;
}

template <class Visit>
void InitialState::each_interface_side(Visit visit) const {
  for (int face = 0; face < 6; ++face) {
    if (settings_.faces[face].type != Face::Type::coarser) continue;
    const int axis = face / 2;
    fluid::Region layer{{}, settings_.grid.cells};
    layer.first[axis] = face % 2 * (layer.count[axis] - 1);
    layer.count[axis] = 1;
    Vec3<int> outwards{};
    outwards[axis] = face % 2 * 2 - 1;
    for (std::int64_t k = 0; k < layer.size(); ++k) visit(layer.cell(k), outwards);
  }
}

double InitialState::coarser_pressure(Vec3<int> cell) const {
  return coarser_ ? coarser_->dynamic_pressure(settings_.nesting.box.to_domain(Grid::centre(cell)))
                  : 0;
}

double InitialState::dynamic_pressure(Vec3d point) const {
  if (whole_pressure_.empty()) return coarser_ ? coarser_->dynamic_pressure(point) : 0;
  return fluid::interpolate_cells<double>(
      settings_.grid, settings_.nesting.box.from_domain()(point),
      [&](std::int64_t index) { return whole_pressure_[index]; });
}

/// Solves ∇²p = -tr(∇u ∇u). On the faces towards a parent, p has the parent's normal gradient, and
/// its mean.
void InitialState::solve_pressure(const flow::Halo& halo) {
  pressure_.resize(slab_.owned_cells());
#pragma omp parallel for
  for (std::int64_t index = 0; index < slab_.owned_cells(); ++index) {
    const Vec3<int> cell = slab_.grid.cell(slab_.first_cell() + index);
    const Vec3<float> x = derivative(cell, 0), y = derivative(cell, 1), z = derivative(cell, 2);
    pressure_[index] = x.x * x.x + y.y * y.y + z.z * z.z + 2 * (x.y * y.x + x.z * z.x + y.z * z.y);
  }
  each_interface_side([&](Vec3<int> cell, Vec3<int> outwards) {
    if (!slab_.owns(cell - slab_.origin)) return;
    pressure_[settings_.grid.index(cell) - slab_.first_global_cell()] +=
        static_cast<float>(coarser_pressure(cell + outwards) - coarser_pressure(cell));
  });
  solve_poisson(halo, pressure_);
  if (!settings_.nesting.whole) return;

  whole_pressure_ = halo.ranks().all_gather_uneven(pressure_);
  double deficit = 0, sides = 0;
  each_interface_side([&](Vec3<int> cell, Vec3<int> /*outwards*/) {
    deficit += coarser_pressure(cell) - whole_pressure_[settings_.grid.index(cell)];
    ++sides;
  });
  const auto shift = static_cast<float>(deficit / std::max(sides, 1.0));
  for (float& pressure : pressure_) pressure += shift;
  for (float& pressure : whole_pressure_) pressure += shift;
}

double InitialState::resting_pressure(Vec3d point) const {
  if (coarser_) return coarser_->resting_pressure(point);
  const Grid& grid = settings_.grid;
  double sum = 0, outlets = 0, weight = 0;
  for (const Face& face : settings_.faces) {
    if (face.type == Face::Type::outlet) sum += face.pressure, ++outlets;
  }
  // Between two opposite outlets the pressure starts with its gradient, which sound would be slow
  // to set up.
  for (int axis = 0; axis < grid.dimensions() && outlets == 2; ++axis) {
    const Face &low = settings_.faces[2 * axis], &high = settings_.faces[2 * axis + 1];
    if (low.type != Face::Type::outlet || high.type != Face::Type::outlet) continue;
    return std::lerp(low.pressure, high.pressure, point[axis] / grid.cells[axis]);
  }
  if (outlets > 0) return sum / outlets;
  for (int axis = 0; axis < grid.dimensions(); ++axis) {
    if (grid.periodic[axis]) continue;
    weight += settings_.acceleration[axis] * (point[axis] - grid.cells[axis] / 2.0);
  }
  return weight;
}

void InitialState::find_moments(std::int64_t first, std::span<Moments<float>> all) const {
  // The non-equilibrium stress is -(τ/3)(∇u + ∇uᵀ) before a collision, and (1 - 1/τ) times that
  // after it.
  const auto stress_factor = static_cast<float>(settings_.viscosity - 1.0 / 6);
#pragma omp parallel for
  for (std::int64_t k = 0; k < std::ssize(all); ++k) {
    const Vec3<int> cell = slab_.grid.cell(first + k), in_whole = slab_.to_global(cell);
    Moments<float>& m = all[k];
    m[moment::density] =
        3 * (settings_.initial_pressure
                 ? settings_.initial_pressure(Grid::centre(in_whole), 0)
                 : resting_pressure(settings_.nesting.box.to_domain(Grid::centre(in_whole))) +
                       (pressure_.empty() ? coarser_pressure(in_whole)
                                          : pressure_[first + k - slab_.first_cell()]));
    const Vec3<float> u = velocity_.empty() ? uniform_velocity_ : velocity_[first + k];
    Vec3<float> gradient[3] = {};
    for (int axis = 0; axis < 3; ++axis) {
      m[moment::x + axis] = u[axis];
      if (!velocity_.empty()) gradient[axis] = derivative(cell, axis);
    }
    for (int which = moment::xx; which < moment::count; ++which) {
      const int a = moment::first_axis(which), b = moment::second_axis(which);
      m[which] = u[a] * u[b] - stress_factor * (gradient[a][b] + gradient[b][a]);
    }
  }
}

}  // namespace roil::lbm
