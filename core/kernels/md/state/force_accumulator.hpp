#pragma once

// Sums the forces on the atoms, in floating point or reproducibly in fixed point.

#include <cstdint>
#include <limits>

#include <omp.h>

#include "roil/md/state/math.hpp"

namespace roil::md {

/// The bound below which `Real` holds every multiple of `quantum`, which is a power of two.
template <class Real>
ROIL_INLINE Real exact_range(Real quantum) {
  return quantum * (2 / std::numeric_limits<Real>::epsilon());
}

/// The force on one slot. It has four components so that one vector instruction can add to it.
template <class Real>
struct alignas(4 * sizeof(Real)) ForceSum {
  Vec3<Real> f;
  /// In fixed point: the sum of each contribution's largest component. It bounds every partial sum,
  /// and so tells whether any of them can have overflowed.
  Real load;
};

/// The forces on all slots. The GPU adds to them atomically. Each CPU thread adds to a copy
/// (a layer) of its own, which is faster there and rounds alike in each run.
///
/// With a `quantum`, which is a power of two, each contribution is first rounded to a multiple of
/// it. Floating-point sums of such numbers are exact below `capacity`, and so the same in any
/// order.
template <class Real>
struct ForceAccumulator {
  ForceSum<Real>* data;
  int slots, layers;
  Real quantum, inverse_quantum;

  ROIL_INLINE Real capacity() const { return exact_range(quantum); }

  /// The layer that the calling thread may `add` to.
  ROIL_INLINE ForceAccumulator for_this_thread() const {
    ForceAccumulator layer = *this;
#ifndef __CUDA_ARCH__
    layer.data += std::int64_t{omp_get_thread_num()} * slots;
#endif
    return layer;
  }

  ROIL_INLINE void add(int slot, Vec3<Real> f) const {
    Real load = 0;
    if (quantum > 0) {
      ROIL_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        f[axis] = std::rint(f[axis] * inverse_quantum) * quantum;
        load = greater(load, std::abs(f[axis]));
      }
    }
    ForceSum<Real>& sum = data[slot];
#if !defined(__CUDA_ARCH__)
    sum.f += f;
    sum.load += load;
#else
#if __CUDA_ARCH__ >= 900
    if constexpr (sizeof(Real) == sizeof(float)) {
      atomicAdd(reinterpret_cast<float4*>(&sum), make_float4(f.x, f.y, f.z, load));
      return;
    }
#endif
    atomicAdd(&sum.f.x, f.x);
    atomicAdd(&sum.f.y, f.y);
    atomicAdd(&sum.f.z, f.z);
    if (quantum > 0) atomicAdd(&sum.load, load);
#endif
  }

  /// The sum over all layers.
  ROIL_INLINE ForceSum<Real> sum(int slot) const {
    ForceSum<Real> sum = data[slot];
#ifndef __CUDA_ARCH__
    for (std::int64_t k = 1; k < layers; ++k) {
      sum.f += data[k * slots + slot].f;
      sum.load += data[k * slots + slot].load;
    }
#endif
    return sum;
  }

  ROIL_INLINE Vec3d total(int slot) const { return sum(slot).f.template as<double>(); }

  ROIL_INLINE void clear(int slot) const {
    data[slot] = {};
#ifndef __CUDA_ARCH__
    for (std::int64_t k = 1; k < layers; ++k) data[k * slots + slot] = {};
#endif
  }
};

}  // namespace roil::md
