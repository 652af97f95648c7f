#pragma once

#include <algorithm>

#include <omp.h>

#include "roil/device/launch.hpp"
#include "roil/device/portable.hpp"
#include "roil/device/rounding.hpp"

#ifdef __CUDACC__
#include <cub/warp/warp_reduce.cuh>
#endif

namespace roil {

/// A struct of doubles, seen as an array of them.
template <class Sums>
struct Components {
  static constexpr std::size_t bytes = sizeof(Sums);
  static constexpr int count = bytes / sizeof(double);
  ROIL_HD static double* of(Sums& sums) { return reinterpret_cast<double*>(&sums); }
};

#ifdef __CUDACC__
constexpr int sum_warps = 4;

/// Sums over the block. Thread k gets the sum of component k.
template <class Sums>
__device__ __forceinline__ double sum_over_block(Sums& partial) {
  using Parts = Components<Sums>;
  static_assert(Parts::count <= 32 * sum_warps);
  __shared__ cub::WarpReduce<double>::TempStorage storage[sum_warps];
  __shared__ double of_warp[sum_warps][Parts::count];
  const int warp = threadIdx.x / 32;
  ROIL_UNROLL
  for (int part = 0; part < Parts::count; ++part) {
    const double sum = cub::WarpReduce<double>(storage[warp]).Sum(Parts::of(partial)[part]);
    if (threadIdx.x % 32 == 0) of_warp[warp][part] = sum;
  }
  __syncthreads();
  double sum = 0;
  for (int k = 0; k < sum_warps && threadIdx.x < Parts::count; ++k) sum += of_warp[k][threadIdx.x];
  return sum;
}

/// Each block writes its partial sums to `workspace`. The block that finishes last adds them in a
/// fixed order, which makes the result reproducible.
template <class Sums, class Body>
__global__ void parallel_sum_kernel(int count, Sums* total, double* workspace,
                                    const __grid_constant__ Body body) {
  using Parts = Components<Sums>;
  Sums partial{};
  for (int index = blockIdx.x * blockDim.x + threadIdx.x; index < count;
       index += gridDim.x * blockDim.x) {
    body(index, partial);
  }
  auto* finished = reinterpret_cast<unsigned*>(workspace);
  double* of_block = workspace + 1;
  const double sum = sum_over_block(partial);
  if (threadIdx.x < Parts::count) of_block[threadIdx.x * gridDim.x + blockIdx.x] = sum;
  __threadfence();
  __syncthreads();
  const unsigned last = gridDim.x - 1;
  if (!__syncthreads_or(threadIdx.x == 0 && atomicInc(finished, last) == last)) return;

  partial = {};
  for (int block = threadIdx.x; block < gridDim.x; block += blockDim.x) {
    ROIL_UNROLL
    for (int part = 0; part < Parts::count; ++part) {
      Parts::of(partial)[part] += __ldcg(of_block + part * gridDim.x + block);
    }
  }
  const double all = sum_over_block(partial);
  if (threadIdx.x < Parts::count) Parts::of(*total)[threadIdx.x] += all;
}
#endif

/// A reduction: calls `body(index, sums)` for each index below `count`, and adds all contributions
/// to `*total`, which is in device memory. `Sums` holds only doubles. The order of the additions is
/// fixed, so results are reproducible. No other stream may add to `*total` meanwhile.
template <class Sums, class Body>
void parallel_sum(Stream& stream, const char* name, int count, Sums* total, const Body& body) {
  if (count == 0) return;
  detail::Launch launch(stream, name);
  if (stream.on_gpu()) {
#ifdef __CUDACC__
    constexpr int threads = 32 * sum_warps;
    constexpr int room = Stream::workspace_bytes / sizeof(Sums) - 1;
    const int blocks = std::min({ceil_div(count, threads), 8 * stream.device().processors(), room});
    parallel_sum_kernel<<<blocks, threads, 0, launch.stream()>>>(
        count, total, static_cast<double*>(stream.workspace()), body);
#endif
  } else {
    using Parts = Components<Sums>;
#pragma omp parallel if (count > 256)
    {
      Sums partial{};
#pragma omp for schedule(static, 64) nowait
      for (int index = 0; index < count; ++index) body(index, partial);
        // The threads add in a fixed order, for reproducible rounding.
#pragma omp for ordered schedule(static, 1)
      for (int thread = 0; thread < omp_get_num_threads(); ++thread) {
#pragma omp ordered
        for (int part = 0; part < Parts::count; ++part) {
          Parts::of(*total)[part] += Parts::of(partial)[part];
        }
      }
    }
  }
  launch.finish();
}

}  // namespace roil
