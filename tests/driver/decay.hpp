#pragma once

#include <cstdint>
#include <functional>

#include "roil/driver/program.hpp"

namespace roil::decay {

/// What a test makes happen to a run from outside. None of it is in the deck.
struct Events {
  /// Called before each step, with the number of steps taken so far.
  std::function<void(std::int64_t)> before_step = [](std::int64_t) {};
  /// Called on the I/O thread before each mark is written, with its step.
  std::function<void(std::int64_t)> before_mark = [](std::int64_t) {};
  std::size_t device_bytes = 0;
};

/// A whole program on the driver, with the least physics: x' = -x from x = `start`. Its one output,
/// marks.txt, has a line "STEP TIME" for each record, and "end" once it is finished.
driver::Program program(const Events& events);

}  // namespace roil::decay
