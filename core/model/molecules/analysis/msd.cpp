#include "roil/model/molecules/analysis/msd.hpp"

#include <bit>

namespace roil::analysis {

void MeanSquaredDisplacement::add(double time, const std::vector<Vec3d>& points) {
  const auto sample = static_cast<std::uint64_t>(samples_++);
  if (sample == 0) {
    levels_.push_back({time, points});
    return;
  }
  if (std::has_single_bit(sample)) levels_.push_back(levels_.back());
  for (int k = 0; k <= std::countr_zero(sample); ++k) {
    Level& level = levels_[k];
    Vec3d squares{};
    for (std::size_t i = 0; i < points.size(); ++i) {
      const Vec3d d = points[i] - level.origins[i];
      squares += Vec3d{d.x * d.x, d.y * d.y, d.z * d.z};
    }
    level.sum = {level.sum.time + (time - level.start),
                 level.sum.mean + squares / static_cast<double>(points.size()),
                 level.sum.windows + 1};
    level.start = time;
    level.origins = points;
  }
}

std::vector<MeanSquaredDisplacement::Lag> MeanSquaredDisplacement::result() const {
  std::vector<Lag> lags;
  for (const Level& level : levels_) {
    const auto& [time, squares, windows] = level.sum;
    if (windows > 0) lags.push_back({time / windows, squares / windows, windows});
  }
  return lags;
}

void MeanSquaredDisplacement::save(Archive& archive, const std::string& group) const {
  archive.put(group + "/samples", Archive::Integers{samples_, std::ssize(levels_)});
  for (std::size_t k = 0; k < levels_.size(); ++k) {
    const auto& [start, origins, sum] = levels_[k];
    // The layout in the checkpoint: the window's start, five sums, and then the origins.
    Archive::Reals values{start, sum.time, sum.windows, sum.mean.x, sum.mean.y, sum.mean.z};
    for (const Vec3d point : origins) values.insert(values.end(), {point.x, point.y, point.z});
    archive.put(group + "/level_" + std::to_string(k), std::move(values));
  }
}

void MeanSquaredDisplacement::restore(const Archive& archive, const std::string& group) {
  const auto& counts = archive.get<Archive::Integers>(group + "/samples", 2);
  samples_ = counts[0];
  levels_.clear();
  for (std::int64_t k = 0; k < counts[1]; ++k) {
    const auto& values = archive.get<Archive::Reals>(group + "/level_" + std::to_string(k));
    const auto triple = [&](std::size_t at) {
      return Vec3d{values.at(at), values.at(at + 1), values.at(at + 2)};
    };
    Level level{triple(0).x, {}, {triple(0).y, triple(3), triple(0).z}};
    for (std::size_t at = 6; at < values.size(); at += 3) level.origins.push_back(triple(at));
    levels_.push_back(std::move(level));
  }
}

}  // namespace roil::analysis
