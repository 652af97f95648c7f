#include <algorithm>
#include <array>

#include "roil/device/device.hpp"
#include "roil/device/parallel_for.hpp"
#include "roil/device/ranks/communicator.hpp"
#include "roil/flow/lbm/clock.hpp"

namespace roil::lbm {
namespace {

struct EndBatch {
  DeviceClock* clock;
  int steps;

  ROIL_HD void operator()(int /*index*/) const { clock->batch_start += steps; }
};

std::int64_t low_bits(unsigned long long value, int bits) {
  return static_cast<std::int64_t>(value & ((1ULL << bits) - 1));
}

}  // namespace

void Clock::end_batch(int steps) {
  parallel_for(stream_, "end batch", 1, EndBatch{clock_.data(), steps});
}

std::optional<Clock::Instability> Clock::first_instability(std::int64_t checked,
                                                           const fluid::Slab& slab) const {
  constexpr std::int64_t never = std::int64_t{1} << DeviceClock::step_bits;
  const unsigned long long record = clock_.download(stream_).front().instability;
  // The steps since `checked`, and the cell's index in the whole grid.
  const std::array<std::int64_t, 2> local{
      record == 0 ? never
                  : low_bits((~record >> DeviceClock::cell_bits) - checked, DeviceClock::step_bits),
      low_bits(~record, DeviceClock::cell_bits) + slab.global.index(slab.origin)};
  const auto all = stream_.device().ranks().all_gather_one(local);
  const auto [steps, cell] = *std::min_element(all.begin(), all.end());
  if (steps >= never) return std::nullopt;
  return Instability{checked + steps + 1, slab.global.cell(cell)};
}

}  // namespace roil::lbm
