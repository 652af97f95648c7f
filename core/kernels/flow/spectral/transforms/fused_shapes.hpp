#pragma once

// The thread blocks of the fused transforms, and which of them a card can hold.

#include <algorithm>

#include "roil/device/gpu_limits.hpp"

namespace roil::spectral {

constexpr int min_fused_length = 64, max_fused_length = 2048;
/// The points of a line that one thread holds.
constexpr int points_per_thread = 8;

/// The points that span all banks of shared memory, for `lanes` transforms side by side, each of
/// `lines` lines.
constexpr int bank_span(int lines, int lanes) { return lines == 2 ? 8 / lanes : 16; }

/// The points that those transforms take in shared memory, with the gaps that prevent bank
/// conflicts.
constexpr int padded_points(int length, int lines, int lanes) {
  return (length + (bank_span(lines, lanes) > 1 ? length / 8 : 0)) * lanes;
}

constexpr int complex_bytes = 2 * sizeof(float);
/// The registers of each thread. Tuned on an H100.
constexpr int column_registers = 64, row_registers = 128;

/// A block transforms `lanes` pairs of columns.
constexpr BlockNeeds column_block(int length, int lanes) {
  return {length / points_per_thread * lanes, column_registers,
          2 * complex_bytes * padded_points(length, 2, lanes)};
}

/// A block transforms pairs of rows, of three components. Tuned on an H100.
constexpr BlockNeeds row_block(int length) {
  const int threads = std::max(length / points_per_thread, 64),
            pairs = threads * points_per_thread / length;
  return {threads, row_registers, 3 * complex_bytes * padded_points(length, 3, 1) * pairs};
}

/// More lanes make a block read longer contiguous runs of memory. Tuned on an H100.
constexpr int max_column_lanes(int length) { return std::min(8, 4096 / length); }

/// The fallback for a card with little shared memory: half as many lanes, wherever a block would
/// need more than the default amount.
constexpr int min_column_lanes(int length) {
  const int most = max_column_lanes(length);
  return column_block(length, most).shared_bytes > default_shared_bytes ? most / 2 : most;
}

constexpr int column_lanes(const GpuLimits& limits, int length) {
  const int most = max_column_lanes(length);
  return fits(limits, column_block(length, most)) ? most : min_column_lanes(length);
}

/// Whether the card can run fused kernels along an axis of so many cells. If not, cuFFT serves.
constexpr bool has_fused_kernels(const GpuLimits& limits, int length) {
  return length >= min_fused_length && length <= max_fused_length && (length & (length - 1)) == 0 &&
         fits(limits, column_block(length, column_lanes(limits, length))) &&
         fits(limits, row_block(length));
}

}  // namespace roil::spectral
