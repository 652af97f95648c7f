#pragma once

// Programmatic dependent launch, as a change to the edges of a graph that is being captured.

#include <cstddef>

#include "roil/device/cuda_check.cuh"

namespace roil::detail {

/// If the stream is being captured, lets its last kernel start before the one that it depends on
/// has ended. That takes CUDA 13, and a kernel that was compiled for compute capability 9.0 or
/// later.
///
/// Only the links of a chain are changed. Where branches fork or join, an early start made the step
/// of a small protein 5% slower on an H200.
inline void start_last_kernel_early([[maybe_unused]] cudaStream_t stream) {
#if CUDART_VERSION >= 13000
  const auto check = [](cudaError_t status) { cuda_check(status, "recording a graph"); };
  cudaStreamCaptureStatus status{};
  cudaGraph_t graph = nullptr;
  const cudaGraphNode_t* last = nullptr;
  std::size_t count = 0;
  check(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph, &last, nullptr, &count));
  if (status != cudaStreamCaptureStatusActive) return;
  const cudaGraphNode_t node = *last;

  cudaKernelNodeParams kernel{};
  cudaFuncAttributes attributes{};
  check(cudaGraphKernelNodeGetParams(node, &kernel));
  check(cudaFuncGetAttributes(&attributes, kernel.func));
  check(cudaGraphNodeGetDependencies(node, nullptr, nullptr, &count));
  if (attributes.ptxVersion < 90 || count != 1) return;

  cudaGraphNode_t dependency = nullptr;
  cudaGraphNodeType type{};
  check(cudaGraphNodeGetDependencies(node, &dependency, nullptr, &count));
  check(cudaGraphNodeGetType(dependency, &type));
  check(cudaGraphNodeGetDependentNodes(dependency, nullptr, nullptr, &count));
  if (type != cudaGraphNodeTypeKernel || count != 1) return;

  const cudaGraphEdgeData early{.from_port = cudaGraphKernelNodePortProgrammatic,
                                .type = cudaGraphDependencyTypeProgrammatic};
  check(cudaGraphRemoveDependencies(graph, &dependency, &node, nullptr, 1));
  check(cudaGraphAddDependencies(graph, &dependency, &node, &early, 1));
#endif
}

}  // namespace roil::detail
