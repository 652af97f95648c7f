#pragma once

#include <algorithm>

#include "roil/device/launch.hpp"
#include "roil/device/portable.hpp"
#include "roil/device/rounding.hpp"

namespace roil {

/// Like Team, for items of work that are too large for a warp: a thread block on the GPU, a single
/// lane on the CPU. All lanes call its functions together.
struct BlockTeam {
  /// Every card that Roil supports allows this many.
  static constexpr int max_size = 1024;

#ifdef __CUDA_ARCH__
  ROIL_INLINE static int size() { return blockDim.x; }
  ROIL_INLINE static int lane() { return threadIdx.x; }
  ROIL_INLINE static void sync() { __syncthreads(); }

  template <class T, class Combine>
  ROIL_INLINE static T reduce(T value, Combine combine) {
    const auto over_warp = [&](T part) {
      for (int bits = 1; bits < 32; bits *= 2)
        part = combine(part, __shfl_xor_sync(~0U, part, bits));
      return part;
    };
    value = over_warp(value);
    sync();
    if (size() == 32) return value;
    __shared__ T of_warp[max_size / 32];
    if (lane() % 32 == 0) of_warp[lane() / 32] = value;
    sync();
    return over_warp(lane() % 32 < size() / 32 ? of_warp[lane() % 32] : T{});
  }
#else
  ROIL_INLINE static int size() { return 1; }
  ROIL_INLINE static int lane() { return 0; }
  /// Makes each lane's writes to memory visible to the others.
  ROIL_INLINE static void sync() {}

  /// Combines the lanes' values in a fixed order, gives each lane the result, and acts as `sync`.
  /// `combine` is commutative, and zero is neutral under it.
  template <class T, class Combine>
  ROIL_INLINE static T reduce(T value, Combine /*combine*/) {
    return value;
  }
#endif

  template <class T>
  ROIL_INLINE static T sum(T value) {
    return reduce(value, [](T a, T b) { return a + b; });
  }

  /// Shares out the calls `work(index)`. An index always goes to the same lane.
  template <class Work>
  ROIL_INLINE static void for_each(int count, Work work) {
    for (int index = lane(); index < count; index += size()) work(index);
  }
};

#ifdef __CUDACC__
template <class Body>
__global__ void __launch_bounds__(BlockTeam::max_size)
    block_team_kernel(int first, const __grid_constant__ Body body) {
  body(first + blockIdx.x);
}
#endif

/// Has a BlockTeam call `body(item)` for each item from `first` to before `last`. On the GPU it has
/// `lanes` lanes, in whole warps and within the limit.
template <class Body>
void for_each_block_team(Stream& stream, const char* name, int first, int last,
                         [[maybe_unused]] int lanes, const Body& body) {
  if (first == last) return;
  detail::Launch launch(stream, name);
  if (stream.on_gpu()) {
#ifdef __CUDACC__
    const int threads = std::min(round_up(lanes, 32), int{BlockTeam::max_size});
    block_team_kernel<<<last - first, threads, 0, launch.stream()>>>(first, body);
#endif
  } else {
#pragma omp parallel for schedule(dynamic) if (last - first > 1)
    for (int item = first; item < last; ++item) body(item);
  }
  launch.finish();
}

}  // namespace roil
