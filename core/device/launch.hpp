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

/// Surrounds a kernel launch: names it, times it for a profile, and reports its failure.
class Launch {
 public:
  Launch(Stream& stream, const char* name);
  void finish();

#ifdef __CUDACC__
  cudaStream_t stream() const { return static_cast<cudaStream_t>(stream_.native()); }
#endif

 private:
  Stream& stream_;
  const char* name_;
  TraceRange range_;
};

}  // namespace roil::detail
