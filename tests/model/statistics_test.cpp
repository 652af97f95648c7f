// The estimators on harmonic wells, whose free energies are known exactly.

#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include <gtest/gtest.h>

#include "roil/model/seeded_random.hpp"
#include "roil/model/statistics/window_analysis.hpp"

namespace roil::statistics {
namespace {

double draw_gaussian(SeededRandom& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.uniform()));
  return radius * std::cos(2 * std::numbers::pi * random.uniform());
}

/// Unit Gaussians, of which each has the correlation `memory` with the one before.
std::vector<double> correlated_gaussians(SeededRandom& random, int count, double memory) {
  std::vector<double> series = {draw_gaussian(random)};
  while (std::ssize(series) < count) {
    series.push_back(memory * series.back() +
                     std::sqrt(1 - memory * memory) * draw_gaussian(random));
  }
  return series;
}

/// u = k/2 (x - c)^2 + 40 lambda, with k = 1 + 3 lambda and c = `shift` lambda.
struct HarmonicWells {
  int count = 6;
  double shift = 3;

  double lambda(int well) const { return well / (count - 1.0); }
  double stiffness(int well) const { return 1 + 3 * lambda(well); }
  double energy(int well, double x) const {
    return stiffness(well) / 2 * std::pow(x - shift * lambda(well), 2) + 40 * lambda(well);
  }
  double position(int well, double gaussian) const {
    return shift * lambda(well) + gaussian / std::sqrt(stiffness(well));
  }
  static double exact() { return std::log(4.0) / 2 + 40; }

  /// Its values are du/dlambda and x.
  WindowSeries::Sample sample(int well, double x) const {
    const double away = x - shift * lambda(well);
    WindowSeries::Sample sample{{}, {1.5 * away * away - stiffness(well) * shift * away + 40, x}};
    for (int other = 0; other < count; ++other) sample.energies.push_back(energy(other, x));
    return sample;
  }

  /// Each window starts `offset` standard deviations from its centre.
  std::vector<WindowSeries> run(int seed, int length, double memory, double offset = 0) const {
    SeededRandom random(seed);
    std::vector<WindowSeries> windows(count);
    for (int well = 0; well < count; ++well) {
      double transient = offset;
      for (const double gaussian : correlated_gaussians(random, length, memory)) {
        windows[well].samples.push_back(sample(well, position(well, gaussian + transient)));
        transient *= 0.97;
      }
    }
    return windows;
  }

  /// As `run`, with neighbours exchanging their replicas after each sample.
  std::vector<WindowSeries> run_with_exchange(int seed, int length, double memory) const {
    SeededRandom random(seed);
    std::vector<WindowSeries> windows(count);
    std::vector<double> x(count);
    for (int well = 0; well < count; ++well) x[well] = position(well, draw_gaussian(random));
    for (int round = 0; round < length; ++round) {
      for (int well = 0; well < count; ++well) {
        x[well] = memory * (x[well] - position(well, 0)) +
                  position(well, std::sqrt(1 - memory * memory) * draw_gaussian(random));
        windows[well].samples.push_back(sample(well, x[well]));
      }
      for (int a = round % 2, b = a + 1; b < count; a += 2, b += 2) {
        const double cost = energy(a, x[b]) + energy(b, x[a]) - energy(a, x[a]) - energy(b, x[b]);
        if (random.uniform() < std::exp(-cost)) std::swap(x[a], x[b]);
      }
    }
    return windows;
  }

  std::vector<std::vector<double>> integration_factors() const {
    std::vector<std::vector<double>> path(count);
    for (int well = 0; well < count; ++well) path[well] = {lambda(well)};
    return trapezoid_factors(path);
  }
};

bool is_covered(Estimate estimate, double exact) {
  return std::abs(estimate.value - exact) <= 2 * estimate.error;
}

TEST(TimeSeries, FindsTheInefficiencyOfAnAutoregressiveSeries) {
  SeededRandom random(1);
  EXPECT_NEAR(statistical_inefficiency(correlated_gaussians(random, 100000, 0.8)), 9, 0.8);
  EXPECT_NEAR(statistical_inefficiency(correlated_gaussians(random, 10000, 0)), 1, 0.1);
  EXPECT_EQ(statistical_inefficiency(std::vector(10, 2.0)), 1);
}

TEST(TimeSeries, DropsATransient) {
  SeededRandom random(2);
  std::vector<double> series = correlated_gaussians(random, 5000, 0.5);
  for (int n = 0; n < 500; ++n) series[n] += 3;
  EXPECT_GE(equilibration_length(series), 500);
  EXPECT_LE(equilibration_length(series), 1500);
}

TEST(Mbar, GivesStatesThatDifferByAConstantExactly) {
  const Mbar mbar({0, 500, -7, 1, 501, -6, 3, 503, -4}, {2, 0, 1});
  EXPECT_NEAR(mbar.difference(mbar.state(0), mbar.state(1)).value, 500, 1e-10);
  EXPECT_NEAR(mbar.difference(mbar.state(0), mbar.state(2)).value, -7, 1e-10);
  EXPECT_NEAR(mbar.difference(mbar.state(0), mbar.state(2)).error, 0, 1e-7);
  EXPECT_NEAR(mbar.overlaps()[1 * 3 + 0], 2.0 / 3, 1e-12);
}

TEST(Mbar, TakesInfiniteEnergies) {
  // The second state is the half of the first in which its energy is finite.
  const double wall = INFINITY;
  const Mbar mbar({0, wall, 0, wall, 0, 0, 0, 0, 0, 0, 0, 0}, {4, 2});
  EXPECT_NEAR(mbar.difference(mbar.state(0), mbar.state(1)).value, std::log(2.0), 1e-10);
}

TEST(WindowAnalysis, ErrorBarsCoverTheExactValue) {
  const HarmonicWells wells;
  // The trapezoid rule has its own error, so TI's exact value is that of the rule.
  double integral = 0;
  for (int well = 0; well < wells.count; ++well)
    integral += wells.integration_factors()[well][0] * (1.5 / wells.stiffness(well) + 40);

  for (const bool exchanges : {false, true}) {
    int by_mbar = 0, by_integration = 0;
    for (int seed = 0; seed < 100; ++seed) {
      const WindowAnalysis analysis(
          exchanges ? wells.run_with_exchange(seed, 1000, 0.8) : wells.run(seed, 1000, 0.8, 3),
          exchanges);
      by_mbar += is_covered(analysis.difference(0, wells.count - 1), HarmonicWells::exact());
      by_integration += is_covered(analysis.sum_of_means(wells.integration_factors()), integral);
    }
    for (const int covered : {by_mbar, by_integration}) {
      EXPECT_GE(covered, 90) << "exchanges: " << exchanges;
      EXPECT_LE(covered, 99) << "exchanges: " << exchanges;
    }
  }
}

TEST(WindowAnalysis, GivesTheWeightOfABin) {
  const HarmonicWells wells;
  const WindowAnalysis analysis(wells.run(3, 4000, 0.3), false);
  // The first well's tail beyond x = 3, which that window alone would hardly see.
  std::vector<double> energies = analysis.values(1);
  for (double& value : energies) value = value > 3 ? wells.energy(0, value) : INFINITY;
  const Estimate tail =
      analysis.difference(analysis.mbar().state(0), analysis.mbar().state(energies));
  EXPECT_NEAR(tail.value, -std::log(std::erfc(3 / std::sqrt(2.0)) / 2), 3 * tail.error);
  EXPECT_LT(tail.error, 0.08);
}

TEST(WindowAnalysis, FindsWhereWindowsDoNotOverlap) {
  const WindowAnalysis close(HarmonicWells{}.run(4, 300, 0), false);
  const WindowAnalysis apart(HarmonicWells{.count = 3, .shift = 60}.run(4, 300, 0), false);
  for (int state = 0; state < 5; ++state) EXPECT_GT(close.overlap_after(state), 0.2);
  for (int state = 0; state < 2; ++state) EXPECT_LT(apart.overlap_after(state), 1e-6);
  EXPECT_GT(apart.difference(0, 2).error, 100);
}

}  // namespace
}  // namespace roil::statistics
