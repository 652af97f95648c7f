#pragma once

// Advection and diffusion of a scalar, in explicit finite volumes with van Leer's limiter (J.
// Comput. Phys. 14, 361). The scheme makes no new extrema, however small the diffusivity. It sees a
// body as the cells that the body fills.

#include <cmath>

#include "roil/device/loops/unrolled.hpp"
#include "roil/flow/cell_types.hpp"
#include "roil/flow/lbm/boundaries/link.hpp"

namespace roil::lbm {

/// A scalar's boundary condition on one patch. By default, the gradient across the patch is zero.
struct ScalarCondition {
  /// Whether the patch holds the scalar at `value`, and whether fluid passes through it.
  bool is_fixed, is_open;
  double value;
  /// On an open face with no fixed value: the values that entering fluid brings, by
  /// `index_on_face`. Null on any other patch.
  const double* ambient;
  /// An inlet holds those values where fluid enters. Through an outlet, nothing diffuses.
  bool is_inlet;
};

/// The index of a cell within its layer across `axis`.
ROIL_INLINE std::int64_t index_on_face(Grid grid, Vec3<int> cell, int axis) {
  grid.cells[axis] = 1;
  cell[axis] = 0;
  return grid.index(cell);
}

struct ScalarView {
  static constexpr int no_patch = -1;

  Grid grid;
  flow::CellTypes cell_types;
  const double* values;
  const ScalarCondition* conditions;
  /// Null where no fluid is taken to enter.
  const Vec3<float>* velocity = nullptr;

  struct Neighbor {
    Vec3<int> cell;
    /// The patch between the two cells, or `no_patch`.
    int patch;
    /// Across a patch, this is the ghost value that gives the patch its condition.
    double value;
    /// Across a patch: the value in any fluid that enters.
    double entering = 0;
  };

  /// The neighbour along `axis` in the direction `sign`, of a cell whose value is `centre`.
  ROIL_INLINE Neighbor neighbor(Vec3<int> from, double centre, int axis, int sign) const {
    Vec3<int> cell = from;
    cell[axis] += sign;
    cell = grid.wrap(cell);
    int patch = 2 * axis + (sign > 0);
    if (grid.contains(cell)) {
      const std::int64_t index = grid.index(cell);
      if (!cell_types.is_solid(index)) return {cell, no_patch, values[index]};
      patch = Patch::first_body + cell_types(index) - flow::CellTypes::solid;
    }
    const ScalarCondition& condition = conditions[patch];
    if (condition.is_fixed) return {cell, patch, 2 * condition.value - centre, condition.value};
    if (!condition.ambient || !velocity || sign * velocity[grid.index(from)][axis] >= 0)
      return {cell, patch, centre, centre};
    const double ambient = condition.ambient[index_on_face(grid, from, axis)];
    return {cell, patch, condition.is_inlet ? 2 * ambient - centre : centre, ambient};
  }
};

/// One substep of the cells from `first` on.
struct TransportScalar {
  ScalarView scalar;
  const double* sources;
  double diffusivity, time_step;
  double* next;
  std::int64_t first;

  ROIL_HD void operator()(std::int64_t index) const {
    index += first;
    if (scalar.cell_types.is_solid(index)) return;
    const Vec3<int> cell = scalar.grid.cell(index);
    const double centre = scalar.values[index];
    double rate = sources ? sources[index] : 0;
    unrolled<3>([&](auto axis) {
      if (axis >= scalar.grid.dimensions()) return;
      const ScalarView::Neighbor behind = scalar.neighbor(cell, centre, axis, -1),
                                 ahead = scalar.neighbor(cell, centre, axis, 1);
      rate += diffusivity * (behind.value + ahead.value - 2 * centre) +
              advected_in(index, centre, axis, -1, behind, ahead.value) +
              advected_in(index, centre, axis, 1, ahead, behind.value);
    });
    next[index] = centre + time_step * rate;
  }

  /// The flux through one side of a cell. The cell's own value is subtracted from the advected one,
  /// so that the flow's slight compression leaves a uniform field as it is. `opposite` is the value
  /// beyond the cell's other side.
  ROIL_INLINE double advected_in(std::int64_t index, double centre, int axis, int sign,
                                 const ScalarView::Neighbor& other, double opposite) const {
    const Vec3<float>* velocity = scalar.velocity;
    double inflow = -sign * velocity[index][axis];
    if (other.patch != ScalarView::no_patch) {
      return scalar.conditions[other.patch].is_open && inflow > 0
                 ? inflow * (other.entering - centre)
                 : 0;
    }
    inflow = (inflow - sign * velocity[scalar.grid.index(other.cell)][axis]) / 2;
    const double donor = inflow > 0 ? other.value : centre,
                 acceptor = inflow > 0 ? centre : other.value;
    const double upstream =
        inflow > 0 ? scalar.neighbor(other.cell, other.value, axis, sign).value : opposite;
    const double before = donor - upstream, after = acceptor - donor;
    // The harmonic mean of the two differences, or zero at an extremum.
    const double slope = before * after > 0 ? 2 * before * after / (before + after) : 0;
    return inflow * (donor + (1 - std::abs(inflow) * time_step) * slope / 2 - centre);
  }
};

}  // namespace roil::lbm
