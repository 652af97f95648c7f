#pragma once

// The resource limits of a GPU. The host chooses kernels by the limits that the card reports.
// Launch bounds are fixed at compile time, so they follow each architecture's published limits.

#include <algorithm>

namespace roil {
class Device;
}

namespace roil {

/// The compute capability, times ten, of the oldest cards that Roil runs on.
constexpr int oldest_supported_architecture = 75;

/// The shared memory that a block gets on any card. For more, its kernel must opt in.
constexpr int default_shared_bytes = 48 << 10;

struct GpuLimits {
  /// The most that a kernel can opt in to.
  int shared_bytes_per_block = 0;
  int threads_per_multiprocessor = 0, blocks_per_multiprocessor = 0;
  int threads_per_block = 1024, registers_per_block = 64 << 10;
  /// Stream-ordered allocation. It depends on the driver too: virtual GPUs may lack it.
  bool has_memory_pools = true;
};

/// The resources that one thread block of a kernel needs.
struct BlockNeeds {
  int threads = 0, registers_per_thread = 0, shared_bytes = 0;
};

constexpr bool fits(const GpuLimits& limits, BlockNeeds block) {
  return block.threads <= std::min(limits.threads_per_block, limits.threads_per_multiprocessor) &&
         block.threads * block.registers_per_thread <= limits.registers_per_block &&
         block.shared_bytes <= limits.shared_bytes_per_block;
}

/// The most that any kernel needs, except those that the host chooses by the card's limits.
constexpr BlockNeeds largest_fixed_block{256, 255, default_shared_bytes};

/// How many of `wanted` blocks can be resident on one multiprocessor. The compiler ignores a launch
/// bound that asks for more.
constexpr int resident_blocks(const GpuLimits& limits, int threads, int wanted) {
  return std::min(
      {wanted, limits.blocks_per_multiprocessor, limits.threads_per_multiprocessor / threads});
}

/// NVIDIA's published limits for a compute capability times ten. An unlisted architecture gets the
/// smallest limits.
constexpr GpuLimits published_limits(int architecture) {
  switch (architecture) {
    case 80:
      return {163 << 10, 2048, 32};
    case 86:
    case 88:
      return {99 << 10, 1536, 16};
    case 87:
      return {163 << 10, 1536, 16};
    case 89:
    case 120:
    case 121:
      return {99 << 10, 1536, 24};
    case 90:
    case 100:
    case 103:
      return {227 << 10, 2048, 32};
    case 110:
      return {227 << 10, 1536, 24};
    default:
      return {64 << 10, 1024, 16};
  }
}

/// The second argument of __launch_bounds__, on the architecture that is being compiled. Host code
/// must not use it.
template <int Threads, int Wanted>
#ifdef __CUDA_ARCH__
constexpr int bounded_blocks = resident_blocks(published_limits(__CUDA_ARCH__ / 10), Threads,
                                               Wanted);
#else
constexpr int bounded_blocks = Wanted;
#endif

/// The limits that the device's card reports.
const GpuLimits& limits_of(const Device& device);

}  // namespace roil
