#pragma once

#include <stdexcept>

#include "roil/device/launch.hpp"
#include "roil/device/portable.hpp"
#include "roil/device/stream.hpp"

namespace roil {

#ifdef __CUDACC__
namespace detail {
template <class Index, class Body>
__global__ void parallel_for_kernel(Index count, const __grid_constant__ Body body) {
  const Index index = static_cast<Index>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (index < count) body(index);
}
}  // namespace detail
#endif

/// Calls `body(index)` for each index below `count`, in no particular order.
///
/// `body` is ROIL_HD and holds plain values and pointers. `name` appears in profiles. To reach a
/// GPU, the calling file is compiled by nvcc.
template <class Index, class Body>
void parallel_for(Stream& stream, const char* name, Index count, const Body& body) {
  if (count == 0) return;
  detail::Launch launch(stream, name);
  if (stream.on_gpu()) {
#ifdef __CUDACC__
    constexpr int threads = 128;
    const Index blocks = (count + threads - 1) / threads;
    detail::parallel_for_kernel<<<blocks, threads, 0, launch.stream()>>>(count, body);
#else
    throw std::logic_error("parallel_for on a GPU, from a file that nvcc did not compile");
#endif
  } else {
    // Small chunks dealt in turn even out uneven work, and the same thread always gets the same.
#pragma omp parallel for schedule(static, 64) if (count > 256)
    for (Index index = 0; index < count; ++index) body(index);
  }
  launch.finish();
}

}  // namespace roil
