#include "roil/model/statistics/time_series.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace roil::statistics {

double mean(std::span<const double> series) {
  return std::accumulate(series.begin(), series.end(), 0.0) / static_cast<double>(series.size());
}

double variance(std::span<const double> series) {
  if (series.size() < 2) return 0;
  const double centre = mean(series);
  double sum = 0;
  for (const double value : series) sum += (value - centre) * (value - centre);
  return sum / static_cast<double>(series.size() - 1);
}

// The sum is cut off where noise takes over, by the initial monotone sequence rule of Geyer,
// Statistical Science 7, 473 (1992).
double long_run_variance(std::span<const double> series) {
  if (series.size() < 2) return 0;
  const double centre = mean(series);
  std::vector<double> centred(series.begin(), series.end());
  for (double& value : centred) value -= centre;
  const auto covariance = [&](std::size_t lag) {
    return std::inner_product(centred.begin() + lag, centred.end(), centred.begin(), 0.0) /
           static_cast<double>(centred.size() - 1);
  };
  double sum = -covariance(0), ceiling = INFINITY;
  for (std::size_t lag = 0; lag + 1 < centred.size(); lag += 2) {
    ceiling = std::min(ceiling, covariance(lag) + covariance(lag + 1));
    if (ceiling <= 0) break;
    sum += 2 * ceiling;
  }
  // A short series can look anticorrelated by chance, which is no ground for a smaller error.
  return std::max(covariance(0), sum);
}

double statistical_inefficiency(std::span<const double> series) {
  const double plain = variance(series);
  return plain > 0 ? std::max(1.0, long_run_variance(series) / plain) : 1;
}

// The marginal standard error rule: the start that gives the mean of the rest its least error. It
// works on the means of blocks, which are less correlated than the samples.
std::size_t equilibration_length(std::span<const double> series) {
  constexpr std::size_t most_blocks = 50, fewest_blocks = 8;
  const std::size_t blocks = std::min(series.size(), most_blocks);
  if (blocks < fewest_blocks) return 0;
  const auto start_of = [&](std::size_t block) { return block * series.size() / blocks; };
  std::vector<double> means(blocks);
  for (std::size_t block = 0; block < blocks; ++block)
    means[block] = mean(series.subspan(start_of(block), start_of(block + 1) - start_of(block)));

  std::vector<double> squared_errors;
  for (std::size_t dropped = 0; dropped <= blocks / 2; ++dropped) {
    squared_errors.push_back(variance(std::span(means).subspan(dropped)) /
                             static_cast<double>(blocks - dropped));
  }
  // The errors are themselves uncertain, and the very least of them would flatter the result.
  const double good_enough = 1.2 * std::ranges::min(squared_errors);
  std::size_t dropped = 0;
  while (squared_errors[dropped] > good_enough) ++dropped;
  // The rule stops where a transient sinks into the noise, but its tail still shifts the mean.
  return start_of(std::min(2 * dropped, blocks / 2));
}

}  // namespace roil::statistics
