#pragma once

#include <string>

#include <cuda_runtime.h>

#include "roil/device/device.hpp"
#include "roil/device/gpu_limits.hpp"

namespace roil {

inline void cuda_check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or the next launch would be blamed for it too.
  throw DeviceError(std::string("GPU failure in ") + doing + ": " + cudaGetErrorString(status));
}

inline int gpu_attribute(cudaDeviceAttr which, int index) {
  int value = 0;
  cuda_check(cudaDeviceGetAttribute(&value, which, index), "reading the card's properties");
  return value;
}

inline GpuLimits query_limits(int index) {
  return {
      .shared_bytes_per_block = gpu_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, index),
      .threads_per_multiprocessor = gpu_attribute(cudaDevAttrMaxThreadsPerMultiProcessor, index),
      .blocks_per_multiprocessor = gpu_attribute(cudaDevAttrMaxBlocksPerMultiprocessor, index),
      .threads_per_block = gpu_attribute(cudaDevAttrMaxThreadsPerBlock, index),
      .registers_per_block = gpu_attribute(cudaDevAttrMaxRegistersPerBlock, index),
      .has_memory_pools = gpu_attribute(cudaDevAttrMemoryPoolsSupported, index) != 0};
}

}  // namespace roil
