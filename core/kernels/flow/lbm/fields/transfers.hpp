#pragma once

// The kernels that copy between a field and plain arrays, with a thread for each cell.

#include "roil/flow/lbm/fields/cell_state.hpp"
#include "roil/flow/lbm/fields/step_parameters.hpp"
#include "roil/flow/lbm/fields/storage.hpp"
#include "roil/flow/lbm/setup/settings.hpp"

namespace roil::lbm {

/// A field holds the momentum after a collision, which exceeds the velocity by half the force.
template <class Real>
ROIL_INLINE Vec3<Real> half_force(const StepParameters<Real>& params, Vec3<int> cell) {
  const CellParameters<Real> local = params.template at<Real>(cell, 1);
  return Vec3<Real>{local.force[0], local.force[1], local.force[2]} / 2;
}

template <class Field, class Real = typename Field::Real>
struct ReadStates {
  Field field;
  StepParameters<Real> params;
  CellSelection cells;
  CellState* states;

  ROIL_HD void operator()(std::int64_t k) const {
    const std::int64_t index = cells.index(k, params.grid.size());
    const Vec3<int> cell = params.grid.cell(index);
    const Moments<Real> m = field.moments(cell);
    const Vec3<Real> velocity =
        Vec3<Real>{m[moment::x], m[moment::y], m[moment::z]} - half_force(params, cell);
    states[k] = params.cell_types.is_solid(index)
                    ? CellState{}
                    : CellState{velocity.template as<double>(), m[moment::density] / 3.0};
  }
};

/// Copies populations after a collision into `values`, or adds them.
template <class Field>
struct ReadOutgoing {
  Field field;
  const Population* populations;
  double* values;
  bool adds;

  ROIL_HD void operator()(int k) const {
    const Population population = populations[k];
    values[k] = (adds ? values[k] : 0) +
                field.outgoing(population.cell.as<int>(), neighbor_offset(population.direction));
  }
};

/// Sets the cells from `first` on: from `moments`, or if that is null from `values`, which are laid
/// out as [cell][value].
template <class Field, class Real = typename Field::Real>
struct SetCells {
  using Stored = typename Field::Stored;
  static constexpr int count = Field::values_per_cell;

  Field field;
  StepParameters<Real> params;
  std::int64_t first;
  const Moments<float>* moments;
  const double* values;

  ROIL_HD void operator()(std::int64_t k) const {
    const Vec3<int> cell = params.grid.cell(first + k);
    Real wanted[count];
    if (moments) {
      const Vec3<Real> shift = half_force(params, cell);
      Moments<Real> m;
      for (int which = 0; which < moment::count; ++which) m[which] = moments[k][which];
      for (int axis = 0; axis < 3; ++axis) m[moment::x + axis] += shift[axis];
      Field::values_of(m, wanted);
    } else {
      for (int value = 0; value < count; ++value) wanted[value] = Real(values[k * count + value]);
    }
    const auto dither = Dither<>::of(params.global_index(cell), ~0U);
    field.each_value(cell, [&](int value, Stored& stored) {
      stored = encode<Stored>(wanted[value], dither.of_value(value));
    });
  }
};

/// Copies the stored values of the cells from `first` on into `array`, unchanged. Solid cells give
/// zeros, unless `cell_types` is empty.
template <class Field>
struct PackValues {
  using Stored = typename Field::Stored;

  Field field;
  Grid grid;
  CellTypes cell_types;
  std::int64_t first;
  Stored* array;
  std::int64_t cell_stride, value_stride;

  ROIL_HD void operator()(std::int64_t k) const {
    // All loads come before the first store, so that they are in flight together.
    Stored values[Field::values_per_cell];
    field.each_value(grid.cell(first + k),
                     [&](int value, Stored stored) { values[value] = stored; });
    const bool is_solid = cell_types.is_solid(first + k);
    ROIL_UNROLL
    for (int value = 0; value < Field::values_per_cell; ++value)
      array[k * cell_stride + value * value_stride] = is_solid ? Stored{} : values[value];
  }
};

/// The inverse of `PackValues`, for an array that is laid out as [value][cell].
template <class Field>
struct UnpackValues {
  using Stored = typename Field::Stored;

  Field field;
  Grid grid;
  CellSelection cells;
  const Stored* array;

  ROIL_HD void operator()(std::int64_t k) const {
    Stored values[Field::values_per_cell];
    ROIL_UNROLL
    for (int value = 0; value < Field::values_per_cell; ++value)
      values[value] = array[value * cells.count + k];
    field.each_value(grid.cell(cells.first + k),
                     [&](int value, Stored& stored) { stored = values[value]; });
  }
};

}  // namespace roil::lbm
