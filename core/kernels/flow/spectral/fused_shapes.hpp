#pragma once

// The thread blocks of the fused transforms, and which of them a card can hold.

#include <algorithm>

#include "roil/device/gpu_limits.hpp"

namespace roil::spectral {

constexpr int shortest_fused = 64, longest_fused = 2048;
/// The points of a line that one thread holds.
constexpr int held_points = 8;

/// The points that span all banks of shared memory, for `lanes` transforms side by side of `lines`
/// lines each.
constexpr int bank_span(int lines, int lanes) { return lines == 2 ? 8 / lanes : 16; }

/// Their points in shared memory, with the gaps that prevent bank conflicts.
constexpr int padded_points(int length, int lines, int lanes) {
  return (length + (bank_span(lines, lanes) > 1 ? length / 8 : 0)) * lanes;
}

constexpr int complex_bytes = 2 * sizeof(float);
/// For each thread. Tuned on an H100.
constexpr int column_registers = 64, row_registers = 128;

/// A block transforms `lanes` pairs of columns.
constexpr BlockNeeds column_block(int length, int lanes) {
  return {length / held_points * lanes, column_registers,
          2 * complex_bytes * padded_points(length, 2, lanes)};
}

/// A block transforms pairs of rows, of three components. Tuned on an H100.
constexpr BlockNeeds row_block(int length) {
  const int threads = std::max(length / held_points, 64), pairs = threads * held_points / length;
  return {threads, row_registers, 3 * complex_bytes * padded_points(length, 3, 1) * pairs};
}

/// Tuned on an H100: the more lanes, the longer the stretches of memory that a block reads.
constexpr int most_column_lanes(int length) { return std::min(8, 4096 / length); }

/// Half as many, for a card with little shared memory, where a block would have to opt in for more.
constexpr int least_column_lanes(int length) {
  const int most = most_column_lanes(length);
  return column_block(length, most).shared_bytes > default_shared_bytes ? most / 2 : most;
}

constexpr int column_lanes(const GpuLimits& limits, int length) {
  const int most = most_column_lanes(length);
  return fits(limits, column_block(length, most)) ? most : least_column_lanes(length);
}

/// Whether the card can run fused kernels along an axis of so many cells. If not, cuFFT serves.
constexpr bool has_fused_kernels(const GpuLimits& limits, int length) {
  return length >= shortest_fused && length <= longest_fused && (length & (length - 1)) == 0 &&
         fits(limits, column_block(length, column_lanes(limits, length))) &&
         fits(limits, row_block(length));
}

}  // namespace roil::spectral
