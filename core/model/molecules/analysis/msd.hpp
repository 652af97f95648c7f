#pragma once

// The mean squared displacement, accumulated while a run goes on.

#include <string>
#include <vector>

#include "roil/model/archive.hpp"
#include "roil/model/vec3.hpp"

namespace roil::analysis {

/// Covers lags of 1, 2, 4 and so on samples. Each lag is averaged over consecutive windows that
/// don't overlap, so it stores one set of origins, and memory grows with the logarithm of the run's
/// length.
class MeanSquaredDisplacement {
 public:
  struct Lag {
    double time;
    Vec3d mean;      ///< The mean squared displacement along each axis.
    double windows;  ///< The number of windows in that mean.
  };

  /// Every call must give the same points in the same order, unwrapped.
  void add(double time, const std::vector<Vec3d>& points);
  std::vector<Lag> result() const;
  void clear() { *this = {}; }

  void save(Archive& archive, const std::string& group) const;
  void restore(const Archive& archive, const std::string& group);

 private:
  struct Level {
    double start;
    std::vector<Vec3d> origins;
    Lag sum{};
  };

  std::int64_t samples_ = 0;
  /// Level k has a lag of 2^k samples. The last level has not completed a window yet, so its
  /// origins are still the first sample.
  std::vector<Level> levels_;
};

}  // namespace roil::analysis
