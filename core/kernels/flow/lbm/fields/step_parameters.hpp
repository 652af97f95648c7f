#pragma once

// What a step does in a cell besides streaming and colliding: forces, absorbing layers, and the
// check for instability.

#include "roil/device/loops/atomics.hpp"
#include "roil/flow/cell_types.hpp"
#include "roil/flow/lbm/collisions/stress.hpp"
#include "roil/flow/lbm/fields/device_clock.hpp"
#include "roil/model/geometry/grid.hpp"

namespace roil::lbm {

using flow::CellTypes;
using fluid::Grid;

/// All that the kernels of a step need, besides the field and the collision.
template <class Real>
struct StepParameters {
  /// The grid of this rank's slab.
  Grid grid;
  /// The low 32 bits of the index, in the whole grid, of the slab's first cell.
  std::uint32_t first_index;
  CellTypes cell_types;
  DeviceClock* clock;
  int step_in_batch;
  /// As in `CellParameters`.
  Real relaxation_time, smagorinsky_factor, qr_factor;
  Vec3<Real> acceleration;
  /// What `absorbing_layer_profiles` gives, or null if no face has a layer.
  const Real* absorbing_layers;
  /// By cell. Null without buoyancy.
  const double* temperature;
  double reference_temperature;
  Vec3<Real> buoyancy;
  /// By cell: where the step leaves the velocity for scalars and tracers. Null without any.
  Vec3<float>* velocity;

  ROIL_INLINE std::int64_t step() const { return clock->batch_start + step_in_batch; }

  /// The low 32 bits of a cell's index in the whole grid. They seed its dither, which is thus the
  /// same on any number of ranks.
  ROIL_INLINE std::uint32_t global_index(Vec3<int> cell) const {
    const Vec3<unsigned> n = cell.as<unsigned>();
    return (n.z * grid.cells.y + n.y) * grid.cells.x + n.x + first_index;
  }

  /// The parameters of the cells that lie `spacing` apart along x, from `cell` on. Lanes beyond the
  /// grid's end are padding.
  template <class T>
  ROIL_INLINE CellParameters<T> at(Vec3<int> cell, int spacing) const {
    const auto x = [&](int index) {
      const int wanted = cell.x + index * spacing;
      return wanted < grid.cells.x ? wanted : 0;
    };
    const T zero = negative_zero<T>();
    CellParameters<T> local{zero + relaxation_time,
                            {zero + acceleration.x, zero + acceleration.y, zero + acceleration.z},
                            smagorinsky_factor,
                            qr_factor};
    if (absorbing_layers) {
      const Real* along_y = absorbing_layers + grid.cells.x;
      local.relaxation_time +=
          from_lanes<T>([&](int index) { return absorbing_layers[x(index)]; }) +
          (along_y[cell.y] + along_y[grid.cells.y + cell.z]);
    }
    if (temperature) {
      const double* row = temperature + grid.index({0, cell.y, cell.z});
      const T excess =
          from_lanes<T>([&](int index) { return Real(row[x(index)] - reference_temperature); });
      unrolled<3>([&](auto axis) ROIL_INLINED { local.force[axis] += excess * buoyancy[axis]; });
    }
    return local;
  }

  /// Stores the velocities `sign` (j + F/2) of the same cells if anything needs them, and reports
  /// to the clock any that is supersonic or not a number. Cells of a type above `last_type` are not
  /// checked.
  template <class T>
  ROIL_INLINE void record_velocity(Vec3<int> cell, int spacing, const Moments<T>& before,
                                   const CellParameters<T>& local, Real sign, int last_type) const {
    constexpr Real sound_speed_squared = Real(1) / 3;
    T u[3], squared = negative_zero<T>();
    unrolled<3>([&](auto axis) ROIL_INLINED {
      u[axis] = before[moment::x + axis] + local.force[axis] / 2;
      squared += u[axis] * u[axis];
    });
    Real sum = 0;
    for (int k = 0; k < lane_count<T>; ++k) sum += lane(squared, k);
    if (sum < sound_speed_squared && !velocity) return;

    for (int k = 0; k < lane_count<T> && cell.x < grid.cells.x; ++k, cell.x += spacing) {
      const std::int64_t index = grid.index(cell);
      if (velocity) {
        velocity[index] =
            (Vec3<Real>{lane(u[0], k), lane(u[1], k), lane(u[2], k)} * sign).template as<float>();
      }
      if (lane(squared, k) < sound_speed_squared || cell_types(index) > last_type) continue;
      const auto when = static_cast<unsigned long long>(step()) << DeviceClock::cell_bits;
      atomic_max(&clock->instability, ~(when | index));
    }
  }
};

}  // namespace roil::lbm
