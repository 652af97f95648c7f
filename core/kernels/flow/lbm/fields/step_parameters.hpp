#pragma once

#include "roil/device/loops/atomics.hpp"
#include "roil/flow/cell_types.hpp"
#include "roil/flow/lbm/collisions/cumulant.hpp"
#include "roil/model/geometry/grid.hpp"

namespace roil::lbm {

using flow::Kinds;
using fluid::Grid;

/// Steps come in rounds of this many, each of which is one graph. It is even, so that every round
/// finds the same buffers in use.
constexpr int round_steps = 16;

struct Clock {
  /// The step at which the present round began.
  std::int64_t round_start;
  /// The complement of the first step that went wrong, in the high bits, and of its cell. Zero
  /// while all is well.
  unsigned long long trouble;

  static constexpr int cell_bits = 40, step_bits = 24;
};

/// All but the field that one step needs.
template <class Real>
struct Conditions {
  /// That of a slab, and the low bits of its first cell's index in the whole.
  Grid grid;
  std::uint32_t first_index;
  Kinds kinds;
  Clock* clock;
  /// The step's place in its round.
  int offset;
  Real relaxation_time, odd_rate, subgrid;
  Vec3<Real> acceleration;
  /// What absorbing layers add to the relaxation time along x, then y, then z. Null without any.
  const Real* layers;
  /// Null without buoyancy.
  const double* temperature;
  double reference_temperature;
  Vec3<Real> buoyancy;
  /// Null unless something is carried by the flow.
  Vec3<float>* velocity;

  ROIL_INLINE std::int64_t step() const { return clock->round_start + offset; }

  /// A cell's index in the whole grid in 32 bits, which is enough to dither it.
  ROIL_INLINE std::uint32_t short_index(Vec3<int> cell) const {
    const Vec3<unsigned> at = cell.as<unsigned>();
    return (at.z * grid.cells.y + at.y) * grid.cells.x + at.x + first_index;
  }

  /// The lanes are cells along x, `spacing` apart. Those past the grid's end are only padding.
  template <class T>
  ROIL_INLINE Surroundings<T> around(Vec3<int> cell, int spacing) const {
    const auto x = [&](int index) {
      const int wanted = cell.x + index * spacing;
      return wanted < grid.cells.x ? wanted : 0;
    };
    const T none = nothing<T>();
    Surroundings<T> found{none + relaxation_time,
                          {none + acceleration.x, none + acceleration.y, none + acceleration.z},
                          subgrid,
                          odd_rate};
    if (layers) {
      const Real* along_y = layers + grid.cells.x;
      found.relaxation_time += by_lane<T>([&](int index) { return layers[x(index)]; }) +
                               (along_y[cell.y] + along_y[grid.cells.y + cell.z]);
    }
    if (temperature) {
      const double* row = temperature + grid.index({0, cell.y, cell.z});
      const T excess =
          by_lane<T>([&](int index) { return Real(row[x(index)] - reference_temperature); });
      unrolled<3>([&](auto axis) ROIL_INLINED { found.force[axis] += excess * buoyancy[axis]; });
    }
    return found;
  }

  /// Passes on the velocities of a collision, which are `sign` times what the moments give, and
  /// notes any that the lattice can't carry. Cells of a kind above `last_kind` don't count.
  template <class T>
  ROIL_INLINE void report(Vec3<int> cell, int spacing, const Moments<T>& before,
                          const Surroundings<T>& around, Real sign, int last_kind) const {
    constexpr Real sound_squared = Real(1) / 3;
    T u[3], squared = nothing<T>();
    unrolled<3>([&](auto axis) ROIL_INLINED {
      u[axis] = before[moment::x + axis] + around.force[axis] / 2;
      squared += u[axis] * u[axis];
    });
    Real sum = 0;
    for (int k = 0; k < lanes_of<T>; ++k) sum += lane(squared, k);
    if (sum < sound_squared && !velocity) return;

    for (int k = 0; k < lanes_of<T> && cell.x < grid.cells.x; ++k, cell.x += spacing) {
      const std::int64_t index = grid.index(cell);
      if (velocity) {
        velocity[index] =
            (Vec3<Real>{lane(u[0], k), lane(u[1], k), lane(u[2], k)} * sign).template as<float>();
      }
      if (lane(squared, k) < sound_squared || kinds(index) > last_kind) continue;
      const auto when = static_cast<unsigned long long>(step()) << Clock::cell_bits;
      atomic_max(&clock->trouble, ~(when | index));
    }
  }
};

}  // namespace roil::lbm
