#pragma once

// A triclinic box and random points, for tests of periodic geometry.

#include <random>
#include <vector>

#include <gmock/gmock.h>

#include "roil/model/box.hpp"

namespace roil {

inline constexpr Box skewed{{3, 0, 0}, {1.2, 2.5, 0}, {-1.4, 0.9, 2.2}};

MATCHER_P(IsNear, expected, "") { return norm(arg - expected) < 1e-12; }

inline std::vector<Vec3d> random_points(int count, double reach) {
  std::mt19937 generator(7);
  std::uniform_real_distribution<double> uniform(-reach, reach);
  std::vector<Vec3d> points(count);
  for (Vec3d& point : points) point = {uniform(generator), uniform(generator), uniform(generator)};
  return points;
}

}  // namespace roil
