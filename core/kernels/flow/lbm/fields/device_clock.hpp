#pragma once

#include <cstdint>

namespace roil::lbm {

/// Steps are launched in batches of this many, each of which is one CUDA graph. The number is even,
/// so that every batch starts with the same buffers in use. A block of level l takes 2^l times as
/// many steps in a batch.
constexpr int batch_steps = 16;

/// The step counter on the device, which lets one graph serve every batch.
struct DeviceClock {
  /// The step at which the present batch began.
  std::int64_t batch_start;
  /// ~(step << cell_bits | cell) of the first cell to become unstable, or zero while none has. The
  /// complement lets an atomic maximum find the earliest.
  unsigned long long instability;

  static constexpr int cell_bits = 40, step_bits = 24;
};

}  // namespace roil::lbm
