#pragma once

// Runs several small simulations at once on a GPU that none of them would fill.

#include <functional>

#include "roil/device/device.hpp"

namespace roil {

/// Asks CUDA for more hardware queues, so that more streams overlap. The GPU then takes longer to
/// open. It must be called before the first use of CUDA.
void expect_many_streams();

/// Calls `work(k)` for each k below `count`: in turn on the CPU, and on a host thread each for a
/// GPU. Rethrows the exception of the lowest k that throws.
void run_concurrently(Device& device, int count, const std::function<void(int)>& work);

}  // namespace roil
