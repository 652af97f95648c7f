#pragma once

// The values that outputs see at a cell, with the velocity gradient by finite differences.

#include "roil/flow/cell_types.hpp"
#include "roil/flow/lbm/fields/cell_state.hpp"
#include "roil/flow/readout.hpp"
#include "roil/model/geometry/slab.hpp"

namespace roil::lbm {

using flow::CellValues;

/// The time averages at a cell.
struct CellMean {
  Vec3<float> velocity;
  float pressure;
};

/// A derivative looks up to this many cells each way.
constexpr int gradient_reach = fluid::Slab::ghost_layers;

/// `state_at(axis, distance)` gives the states along the lines through the cell, and `means` may be
/// null. Differences use only fluid cells: central ones where possible, or else one-sided ones,
/// which are of second order wherever three fluid cells lie in a row.
template <class StateAt>
ROIL_INLINE CellValues values_at(const fluid::Grid& grid, flow::CellTypes cell_types,
                                 const CellMean* means, Vec3<int> cell, StateAt state_at) {
  const std::int64_t index = grid.index(cell);
  if (cell_types.is_solid(index)) return {};
  const CellState centre = state_at(0, 0);
  CellValues values{centre.velocity, centre.pressure};
  if (means) {
    values.mean_velocity = means[index].velocity.as<double>();
    values.mean_pressure = means[index].pressure;
  }
  ROIL_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.cells[axis] == 1) continue;
    const auto is_fluid = [&](int distance) {
      Vec3<int> other = cell;
      other[axis] += distance;
      other = grid.wrap(other);
      return grid.contains(other) && !cell_types.is_solid(grid.index(other));
    };
    const auto difference = [&](int distance) {
      return state_at(axis, distance).velocity - centre.velocity;
    };
    const bool ahead = is_fluid(1), behind = is_fluid(-1);
    const int side = ahead ? 1 : -1;
    if (ahead && behind) {
      values.gradient[axis] = (difference(1) - difference(-1)) * 0.5;
    } else if (ahead || behind) {
      values.gradient[axis] =
          (is_fluid(2 * side) ? difference(side) * 2.0 - difference(2 * side) * 0.5
                              : difference(side)) *
          side;
    }
  }
  return values;
}

}  // namespace roil::lbm
