#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "roil/model/archive.hpp"

namespace roil::driver {

/// The mean of a series of any length, with an error that allows for its correlation. It keeps the
/// means of a bounded number of blocks, and merges neighbours whenever they run out.
class Average {
 public:
  void add(double sample);

  std::int64_t count() const;
  double mean() const;
  /// The standard error of the mean. A single sample has none.
  std::optional<double> error() const;

  void save(Archive& archive, const std::string& group) const;
  /// Nothing where none was saved.
  static std::optional<Average> restore(const Archive& archive, const std::string& group);

 private:
  std::vector<double> block_means_;
  std::int64_t block_size_ = 1;
  /// The block that is being filled.
  double open_sum_ = 0;
  std::int64_t open_count_ = 0;
};

}  // namespace roil::driver
