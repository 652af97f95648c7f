#include <algorithm>
#include <string>

#include "roil/device/cuda_check.cuh"
#include "roil/device/device.hpp"
#include "roil/device/gpu_identity.hpp"

namespace roil {
namespace {

/// Newer cards than the oldest that was compiled for can run its PTX.
constexpr int oldest_architecture = std::min({__CUDA_ARCH_LIST__}) / 10;

std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

cudaDeviceProp properties_of(int index) {
  cudaDeviceProp properties{};
  cuda_check(cudaGetDeviceProperties(&properties, index), "reading the card's properties");
  return properties;
}

GpuInfo describe(int index) {
  const cudaDeviceProp properties = properties_of(index);
  GpuInfo gpu{index,
              properties.name,
              properties.major,
              properties.minor,
              properties.multiProcessorCount,
              properties.totalGlobalMem};

  // Trying a kernel instead would open a context on every card of a shared node.
  const int architecture = 10 * properties.major + properties.minor;
  if (architecture < oldest_supported_architecture) {
    gpu.problem = "Roil needs compute capability 7.5 or later; use another card or the CPU";
  } else if (architecture < oldest_architecture) {
    gpu.problem = "this build has no code for it; build with -DCMAKE_CUDA_ARCHITECTURES=" +
                  std::to_string(architecture) + " or with the 'release' preset";
  } else if (!fits(query_limits(index), largest_fixed_block)) {
    gpu.problem = "its thread blocks are too small for Roil's kernels; use another card or the CPU";
  } else if (gpu_attribute(cudaDevAttrComputeMode, index) == cudaComputeModeProhibited) {
    gpu.problem = "its compute mode is 'prohibited', which only an administrator can change";
  }
  return gpu;
}

}  // namespace

std::string gpu_uuid(int index) {
  const cudaUUID_t uuid = properties_of(index).uuid;
  std::string text = "GPU";
  for (int k = 0; k < 16; ++k) {
    if (k == 0 || k == 4 || k == 6 || k == 8 || k == 10) text += '-';
    const auto byte = static_cast<unsigned char>(uuid.bytes[k]);
    for (const int digit : {byte / 16, byte % 16}) text += "0123456789abcdef"[digit];
  }
  return text;
}

GpuSurvey survey_gpus() {
  GpuSurvey survey;
  survey.runtime_version = version_text(CUDART_VERSION);
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    survey.problem = "no NVIDIA driver is installed; on a cluster, run on a node with a GPU";
    return survey;
  }
  survey.driver_version = version_text(driver);

  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    survey.problem = "the driver supports CUDA " + survey.driver_version +
                     " and this build needs " + survey.runtime_version +
                     "; update the driver, or build with an older toolkit";
  } else if (status == cudaErrorNoDevice) {
    survey.problem = "the driver shows no GPU; check CUDA_VISIBLE_DEVICES and the job's request";
  } else if (status != cudaSuccess) {
    survey.problem = cudaGetErrorString(status);
  } else {
    for (int index = 0; index < count; ++index) survey.gpus.push_back(describe(index));
  }
  cudaGetLastError();
  return survey;
}

}  // namespace roil
