#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "roil/model/archive.hpp"

namespace roil::driver {

/// The mean of a time series of any length, with an error that allows for autocorrelation. It keeps
/// a bounded number of block means, and merges neighbouring blocks when it has too many.
class BlockAverage {
 public:
  void add(double sample);

  std::int64_t count() const;
  double mean() const;
  /// The standard error of the mean. A single sample has none.
  std::optional<double> error() const;

  void save(Archive& archive, const std::string& group) const;
  /// Returns nothing if `group` holds no average.
  static std::optional<BlockAverage> restore(const Archive& archive, const std::string& group);

 private:
  std::vector<double> block_means_;
  std::int64_t block_size_ = 1;
  /// The block that is being filled.
  double open_sum_ = 0;
  std::int64_t open_count_ = 0;
};

}  // namespace roil::driver
