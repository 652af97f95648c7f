#pragma once

#include <string>

namespace roil {

/// The card's UUID as nvidia-smi writes it: "GPU-" and 32 digits in five groups. Unlike the index,
/// which depends on CUDA_VISIBLE_DEVICES, it is the same in all processes.
std::string gpu_uuid(int index);

}  // namespace roil
