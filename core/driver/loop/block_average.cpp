#include "roil/driver/loop/block_average.hpp"

#include <cmath>
#include <numeric>

#include "roil/driver/archive_scalars.hpp"
#include "roil/model/statistics/time_series.hpp"

namespace roil::driver {
namespace {

constexpr std::size_t max_blocks = 1024;

double sum_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

}  // namespace

void BlockAverage::add(double sample) {
  open_sum_ += sample;
  if (++open_count_ < block_size_) return;
  block_means_.push_back(open_sum_ / static_cast<double>(block_size_));
  open_sum_ = 0;
  open_count_ = 0;
  if (block_means_.size() < max_blocks) return;
  for (std::size_t i = 0; i < max_blocks / 2; ++i) {
    block_means_[i] = (block_means_[2 * i] + block_means_[2 * i + 1]) / 2;
  }
  block_means_.resize(max_blocks / 2);
  block_size_ *= 2;
}

std::int64_t BlockAverage::count() const {
  return static_cast<std::int64_t>(block_means_.size()) * block_size_ + open_count_;
}

double BlockAverage::mean() const {
  return (sum_of(block_means_) * static_cast<double>(block_size_) + open_sum_) /
         static_cast<double>(count());
}

std::optional<double> BlockAverage::error() const {
  if (block_means_.size() < 2) return std::nullopt;
  return std::sqrt(statistics::long_run_variance(block_means_) /
                   static_cast<double>(block_means_.size()));
}

void BlockAverage::save(Archive& archive, const std::string& group) const {
  archive.put(group + "/block_means", block_means_);
  archive.put(group + "/block_size", Archive::Integers{block_size_});
  archive.put(group + "/open_sum", Archive::Reals{open_sum_});
  archive.put(group + "/open_count", Archive::Integers{open_count_});
}

std::optional<BlockAverage> BlockAverage::restore(const Archive& archive,
                                                  const std::string& group) {
  if (!archive.contains(group + "/block_means")) return std::nullopt;
  BlockAverage average;
  average.block_means_ = archive.get<Archive::Reals>(group + "/block_means");
  average.block_size_ = read_integer(archive, group + "/block_size");
  average.open_sum_ = read_real(archive, group + "/open_sum");
  average.open_count_ = read_integer(archive, group + "/open_count");
  return average;
}

}  // namespace roil::driver
