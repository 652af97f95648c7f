#include <algorithm>
#include <numeric>

#include "roil/device/launch.hpp"
#include "roil/device/loops/sort_and_scan.hpp"

#ifdef __CUDACC__
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "roil/device/cuda_check.cuh"
#endif

namespace roil {
namespace {

std::size_t scratch_bytes([[maybe_unused]] const Stream& stream, int capacity) {
#ifdef __CUDACC__
  if (stream.on_gpu()) {
    std::size_t sort = 0, scan = 0;
    const std::uint32_t* keys = nullptr;
    std::uint32_t* sorted_keys = nullptr;
    const int* values = nullptr;
    int* results = nullptr;
    cuda_check(cub::DeviceRadixSort::SortPairs(nullptr, sort, keys, sorted_keys, values, results,
                                               capacity),
               "planning a sort");
    cuda_check(cub::DeviceScan::ExclusiveSum(nullptr, scan, values, results, capacity),
               "planning a scan");
    return std::max(sort, scan);
  }
#endif
  return capacity * sizeof(std::uint64_t);
}

}  // namespace

SortAndScan::SortAndScan(Stream& stream, int capacity)
    : scratch_(stream, scratch_bytes(stream, capacity)) {}

void SortAndScan::sort_pairs(Stream& stream, const std::uint32_t* keys, const int* values,
                             std::uint32_t* sorted_keys, int* sorted_values, int count,
                             [[maybe_unused]] int key_bits) {
  detail::Launch launch(stream, "sort");
  if (stream.on_gpu()) {
#ifdef __CUDACC__
    std::size_t bytes = scratch_.size();
    cuda_check(cub::DeviceRadixSort::SortPairs(scratch_.data(), bytes, keys, sorted_keys, values,
                                               sorted_values, count, 0, key_bits, launch.stream()),
               "a sort");
#endif
  } else {
    // With its place in the low bits each key is unique, which makes the sort stable.
    auto* ranked = reinterpret_cast<std::uint64_t*>(scratch_.data());
    for (int i = 0; i < count; ++i) ranked[i] = std::uint64_t{keys[i]} << 32 | i;
    std::sort(ranked, ranked + count);
    for (int i = 0; i < count; ++i) {
      sorted_keys[i] = ranked[i] >> 32;
      sorted_values[i] = values[ranked[i] & 0xffffffff];
    }
  }
  launch.finish();
}

void SortAndScan::exclusive_scan(Stream& stream, const int* values, int* sums, int count) {
  detail::Launch launch(stream, "scan");
  if (stream.on_gpu()) {
#ifdef __CUDACC__
    std::size_t bytes = scratch_.size();
    cuda_check(
        cub::DeviceScan::ExclusiveSum(scratch_.data(), bytes, values, sums, count, launch.stream()),
        "a scan");
#endif
  } else {
    std::exclusive_scan(values, values + count, sums, 0);
  }
  launch.finish();
}

}  // namespace roil
