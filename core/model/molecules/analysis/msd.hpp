#pragma once

#include <string>
#include <vector>

#include "roil/model/archive.hpp"
#include "roil/model/vec3.hpp"

namespace roil::analysis {

/// The mean squared displacement over 1, 2, 4 and so on samples. Each lag is averaged over windows
/// that follow one another, so it keeps one set of points, however long the run.
class MeanSquaredDisplacement {
 public:
  struct Lag {
    double time;
    Vec3d mean;  ///< Along each axis.
    double windows;
  };

  /// Every call has as many points, on unbroken paths.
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
  /// Level k is for 2^k samples. The last has closed no window yet, so it has the first sample.
  std::vector<Level> levels_;
};

}  // namespace roil::analysis
