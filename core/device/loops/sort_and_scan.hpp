#pragma once

#include <cstddef>
#include <cstdint>

#include "roil/device/buffer.hpp"

namespace roil {

/// Radix sort and prefix sum for arrays of up to `capacity` elements. Only the constructor
/// allocates.
class SortAndScan {
 public:
  SortAndScan(Stream& stream, int capacity);

  /// A stable sort by keys that are below 2^key_bits.
  void sort_pairs(Stream& stream, const std::uint32_t* keys, const int* values,
                  std::uint32_t* sorted_keys, int* sorted_values, int count, int key_bits);

  /// sums[i] = values[0] + ... + values[i - 1]. The two may be one array.
  void exclusive_scan(Stream& stream, const int* values, int* sums, int count);

 private:
  Buffer<std::byte> scratch_;
};

}  // namespace roil
