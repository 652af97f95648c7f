#pragma once

// What a correlated time series is worth, and where its initial transient ends.

#include <cstddef>
#include <span>

namespace roil::statistics {

/// A value with its standard error.
struct Estimate {
  double value, error;
};

double mean(std::span<const double> series);
/// The unbiased estimate for independent samples. Zero for fewer than two.
double variance(std::span<const double> series);

/// The sum of the autocovariances over all lags, which is the number of samples times the variance
/// of their mean. It is at least `variance`.
double long_run_variance(std::span<const double> series);

/// The factor g by which correlation enlarges the variance of the mean, so that g samples are worth
/// one independent sample. It is at least 1.
double statistical_inefficiency(std::span<const double> series);

/// The number of samples at the start that are not yet in equilibrium: at most half of all.
std::size_t equilibration_length(std::span<const double> series);

}  // namespace roil::statistics
