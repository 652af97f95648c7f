#pragma once

#include <string>

namespace roil {

/// The card's name in all processes, as nvidia-smi writes it: "GPU-" and 32 digits in five groups.
/// Its index depends on CUDA_VISIBLE_DEVICES.
std::string gpu_uuid(int index);

}  // namespace roil
