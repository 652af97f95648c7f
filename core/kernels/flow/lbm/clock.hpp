#pragma once

#include <cstdint>
#include <optional>

#include "roil/device/buffer.hpp"
#include "roil/flow/lbm/fields/device_clock.hpp"
#include "roil/model/geometry/slab.hpp"

namespace roil::lbm {

/// Owns a block's `DeviceClock`.
class Clock {
 public:
  /// The device keeps only the low bits of an unstable step. They identify it as long as the host
  /// asks at least this often, in steps of the coarsest block.
  static constexpr std::int64_t max_unchecked_steps = 1 << 12;

  struct Instability {
    std::int64_t step;
    /// In the whole grid.
    Vec3<int> cell;
  };

  explicit Clock(Stream& stream) : stream_(stream), clock_(stream, 1) {}

  DeviceClock* on_device() const { return clock_.data(); }
  void reset(std::int64_t batch_start) {
    clock_.upload(stream_, std::vector{DeviceClock{batch_start, 0}});
  }
  /// Enqueues the move to the next batch, after one of so many steps.
  void end_batch(int steps);

  /// The earliest on any rank, given that there was none before the step `checked`.
  std::optional<Instability> first_instability(std::int64_t checked, const fluid::Slab& slab) const;

 private:
  Stream& stream_;
  Buffer<DeviceClock> clock_;
};

}  // namespace roil::lbm
