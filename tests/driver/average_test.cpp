#include <cmath>
#include <random>

#include <gtest/gtest.h>

#include "roil/driver/loop/block_average.hpp"

namespace roil::driver {
namespace {

TEST(BlockAverage, ErrorAllowsForCorrelation) {
  // The mean of x' = r x + noise has a variance of 1 / ((1 - r)^2 n).
  constexpr int count = 200'000;
  for (const double r : {0.0, 0.9, 0.995}) {
    std::mt19937 generator(1);
    std::normal_distribution<double> noise;
    BlockAverage average;
    double x = 0, sum = 0;
    for (int i = 0; i < count; ++i) {
      x = r * x + noise(generator);
      average.add(x);
      sum += x;
    }
    EXPECT_EQ(average.count(), count);
    EXPECT_NEAR(average.mean(), sum / count, 1e-12);
    EXPECT_NEAR(average.error().value_or(0) * (1 - r) * std::sqrt(count), 1, 0.25) << r;
  }
}

TEST(BlockAverage, OneSampleHasNoErrorAndAConstantHasAnErrorOfZero) {
  BlockAverage average;
  average.add(2);
  EXPECT_FALSE(average.error());
  average.add(2);
  EXPECT_EQ(average.error(), 0);
  EXPECT_FALSE(std::signbit(*average.error()));
}

}  // namespace
}  // namespace roil::driver
