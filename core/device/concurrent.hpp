#pragma once

// Several small simulations on one GPU, which none of them fills.

#include <functional>

#include "roil/device/device.hpp"

namespace roil {

/// Gives the streams more queues on the card, which makes it slower to open. It has no effect once
/// a GPU has been looked for.
void expect_many_streams();

/// Calls `work(k)` for each k below `count`: for a GPU, each on a thread of its own. Throws what
/// the first of them throws.
void run_concurrently(Device& device, int count, const std::function<void(int)>& work);

}  // namespace roil
