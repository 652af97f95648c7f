#pragma once

#include <chrono>

namespace roil::driver {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Wall::now() - start_).count(); }

  /// Returns `seconds()`, and starts again.
  double lap() {
    const double elapsed = seconds();
    start_ = Wall::now();
    return elapsed;
  }

 private:
  using Wall = std::chrono::steady_clock;

  Wall::time_point start_ = Wall::now();
};

}  // namespace roil::driver
