#include <algorithm>
#include <cmath>
#include <numbers>

#include "model/skewed_box.hpp"

namespace roil {
namespace {

constexpr double degree = std::numbers::pi / 180;

double shortest_image_by_search(const Box& box, Vec3d d) {
  double least = norm(d);
  for (int i = -4; i <= 4; ++i) {
    for (int j = -4; j <= 4; ++j) {
      for (int k = -4; k <= 4; ++k) {
        least = std::min(least, norm(d + box.cartesian(Vec3<int>{i, j, k}.as<double>())));
      }
    }
  }
  return least;
}

TEST(Box, HasTheLengthsAndAnglesThatItWasGiven) {
  const Box box = Box::from_lengths_and_angles({2, 3, 4}, Vec3d{80, 100, 65} * degree);
  EXPECT_THAT((Vec3d{norm(box.a), norm(box.b), norm(box.c)}), IsNear(Vec3d{2, 3, 4}));
  EXPECT_NEAR(dot(box.b, box.c), 12 * std::cos(80 * degree), 1e-12);
  EXPECT_NEAR(dot(box.a, box.c), 8 * std::cos(100 * degree), 1e-12);
  EXPECT_NEAR(dot(box.a, box.b), 6 * std::cos(65 * degree), 1e-12);
  EXPECT_NEAR(box.volume(), dot(box.a, cross(box.b, box.c)), 1e-12);
}

TEST(Box, RightAnglesGiveNoTiltAndImpossibleOnesNoVolume) {
  EXPECT_EQ(Box::from_lengths_and_angles({2, 3, 4}, Vec3d{90, 90, 90} * degree),
            (Box{{2, 0, 0}, {0, 3, 0}, {0, 0, 4}}));
  EXPECT_LE(Box::from_lengths_and_angles({2, 3, 4}, Vec3d{30, 30, 100} * degree).volume(), 0);
}

TEST(Box, ReductionUndoesAChangeOfBasis) {
  const Box sheared{skewed.a, skewed.b + 2.0 * skewed.a, skewed.c - 3.0 * skewed.b + skewed.a};
  EXPECT_THAT(sheared.reduced().b, IsNear(skewed.b));
  EXPECT_THAT(sheared.reduced().c, IsNear(skewed.c));
}

TEST(Box, MinimumImageIsTheShortestWithinHalfTheLeastHeight) {
  int checked = 0;
  for (const Vec3d d : random_points(300, 4)) {
    EXPECT_THAT(skewed.cartesian(skewed.fractional(d)), IsNear(d));
    const double shortest = shortest_image_by_search(skewed, d);
    if (2 * shortest >= skewed.least_height()) continue;
    EXPECT_NEAR(norm(skewed.minimum_image(d)), shortest, 1e-12);
    ++checked;
  }
  EXPECT_GT(checked, 50);
}

}  // namespace
}  // namespace roil
