#pragma once

#include "roil/device/stream.hpp"

#ifdef __CUDACC__
#include <cuda_runtime.h>
#endif

namespace roil::detail {

/// An NVTX range, which labels a span of host time in NVIDIA's profilers.
class TraceRange {
 public:
  TraceRange(const Device& device, const char* name);
  TraceRange(const TraceRange&) = delete;
  TraceRange& operator=(const TraceRange&) = delete;
  ~TraceRange();

 private:
  Backend& backend_;
};

#ifdef __CUDACC__
/// Returns once the kernels that this one depends on have ended, and their results can be read. The
/// kernels that depend on this one may then be loaded. See `Launch::finish_early_starter`.
__device__ __forceinline__ void wait_for_dependencies() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}
#endif

/// Surrounds a kernel launch: names it, times it for a profile, and reports its failure.
class Launch {
 public:
  Launch(Stream& stream, const char* name);
  void finish();
  /// Like `finish`, for a kernel whose threads all call `wait_for_dependencies`. In a graph, such a
  /// kernel starts while those before it still run, which hides the time that a launch takes. CUDA
  /// calls this programmatic dependent launch.
  void finish_early_starter();

#ifdef __CUDACC__
  cudaStream_t stream() const { return static_cast<cudaStream_t>(stream_.native()); }
#endif

 private:
  Stream& stream_;
  const char* name_;
  TraceRange range_;
};

}  // namespace roil::detail
