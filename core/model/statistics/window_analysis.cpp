#include "roil/model/statistics/window_analysis.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace roil::statistics {
namespace {

using Choices = std::vector<WindowAnalysis::Choice>;

/// Visits each chosen sample, window after window.
template <class Visit>
void for_each_chosen(std::span<const WindowSeries> windows, const Choices& choices, Visit visit) {
  for (std::size_t window = 0; window < windows.size(); ++window) {
    const WindowAnalysis::Choice& choice = choices[window];
    for (std::size_t n = 0; n < choice.count; ++n)
      visit(windows[window].samples[choice.first + n * choice.stride]);
  }
}

Mbar solve_chosen(std::span<const WindowSeries> windows, const Choices& choices) {
  std::vector<double> energies;
  for_each_chosen(windows, choices, [&](const WindowSeries::Sample& sample) {
    energies.insert(energies.end(), sample.energies.begin(), sample.energies.end());
  });
  std::vector<std::size_t> counts;
  for (const WindowAnalysis::Choice& choice : choices) counts.push_back(choice.count);
  return {std::move(energies), std::move(counts)};
}

/// Splits a term for each sample into time series that are independent of one another: one for each
/// window, or after exchanges their sum.
std::vector<std::vector<double>> independent_series(std::span<const double> terms,
                                                    const std::vector<std::size_t>& counts,
                                                    bool have_exchanged) {
  std::vector<std::vector<double>> all;
  for (const std::size_t count : counts) {
    if (all.empty() || !have_exchanged) all.emplace_back(count);
    for (std::size_t n = 0; n < count; ++n) all.back()[n] += terms[n];
    terms = terms.subspan(count);
  }
  return all;
}

/// Transients too small to see in each window add up, so all windows are judged together.
std::size_t common_equilibration(const std::vector<std::vector<double>>& all) {
  std::vector<double> sum;
  for (const std::vector<double>& series : all) {
    sum.resize(std::max(sum.size(), series.size()));
    const double centre = mean(series);
    for (std::size_t n = 0; n < series.size(); ++n) sum[n] += series[n] - centre;
  }
  return equilibration_length(sum);
}

/// Both the equilibration and the correlation are those of the samples' influence on the free
/// energy from the first window to the last. A slow motion that leaves it alone costs no samples.
Choices choose_samples(std::span<const WindowSeries> windows, bool have_exchanged) {
  // Thinning leaves enough samples to measure the correlation that remains.
  constexpr std::size_t fewest_kept = 32;
  Choices choices;
  for (const WindowSeries& window : windows) choices.push_back({0, 1, window.samples.size()});
  const Mbar all = solve_chosen(windows, choices);
  const std::vector<double> influences = all.influences(all.state(0), all.state(all.states() - 1));
  const auto independent = independent_series(influences, all.counts(), have_exchanged);
  const std::size_t equilibration = common_equilibration(independent);

  choices.clear();
  for (const std::vector<double>& series : independent) {
    const std::size_t first = std::min(equilibration, series.size() / 2);
    const std::size_t left = series.size() - first;
    const double inefficiency = statistical_inefficiency(std::span(series).subspan(first));
    const std::size_t stride = std::max<std::size_t>(
        1, std::min(static_cast<std::size_t>(inefficiency), left / fewest_kept));
    choices.push_back({first, stride, (left + stride - 1) / stride});
  }
  choices.resize(windows.size(), choices.front());
  return choices;
}

}  // namespace

WindowAnalysis::WindowAnalysis(std::span<const WindowSeries> windows, bool have_exchanged)
    : WindowAnalysis(windows, have_exchanged, choose_samples(windows, have_exchanged)) {}

WindowAnalysis::WindowAnalysis(std::span<const WindowSeries> windows, bool have_exchanged,
                               std::vector<Choice> choices)
    : have_exchanged_(have_exchanged),
      choices_(std::move(choices)),
      mbar_(solve_chosen(windows, choices_)) {
  for_each_chosen(windows, choices_,
                  [&](const WindowSeries::Sample& sample) { values_.push_back(sample.values); });
}

std::vector<double> WindowAnalysis::values(std::size_t index) const {
  std::vector<double> column;
  column.reserve(values_.size());
  for (const std::vector<double>& row : values_) column.push_back(row[index]);
  return column;
}

WindowAnalysis::Variance WindowAnalysis::variance_of_sum(std::span<const double> terms) const {
  Variance sum;
  for (const auto& series : independent_series(terms, mbar_.counts(), have_exchanged_)) {
    sum.if_independent += static_cast<double>(series.size()) * variance(series);
    sum.correlated += static_cast<double>(series.size()) * long_run_variance(series);
  }
  return sum;
}

Estimate WindowAnalysis::difference(const Mbar::State& from, const Mbar::State& to) const {
  Estimate estimate = mbar_.difference(from, to);
  const Variance spread = variance_of_sum(mbar_.influences(from, to));
  if (spread.if_independent > 0)
    estimate.error *= std::sqrt(spread.correlated / spread.if_independent);
  return estimate;
}

Estimate WindowAnalysis::sum_of_means(const std::vector<std::vector<double>>& factors) const {
  std::vector<double> terms;
  double sum = 0;
  for (std::size_t window = 0; window < choices_.size(); ++window) {
    const std::size_t count = choices_[window].count;
    for (std::size_t n = 0; n < count; ++n) {
      const std::vector<double>& row = values_[terms.size()];
      double term = 0;
      for (std::size_t k = 0; k < factors[window].size(); ++k) term += factors[window][k] * row[k];
      sum += terms.emplace_back(term / static_cast<double>(count));
    }
  }
  return {sum, std::sqrt(variance_of_sum(terms).correlated)};
}

double WindowAnalysis::overlap_after(int state) const {
  const std::vector<std::size_t>& counts = mbar_.counts();
  double shared = 0;
  for (int i = 0; i <= state; ++i) {
    for (int j = state + 1; j < mbar_.states(); ++j)
      shared += static_cast<double>(counts[i]) * mbar_.overlaps()[i * counts.size() + j];
  }
  return shared / static_cast<double>(std::min(counts[state], counts[state + 1]));
}

std::vector<std::vector<double>> trapezoid_factors(const std::vector<std::vector<double>>& path) {
  std::vector<std::vector<double>> factors = path;
  for (std::size_t point = 0; point < path.size(); ++point) {
    const std::vector<double>& before = path[point == 0 ? point : point - 1];
    const std::vector<double>& after = path[std::min(point + 1, path.size() - 1)];
    for (std::size_t k = 0; k < before.size(); ++k) factors[point][k] = (after[k] - before[k]) / 2;
  }
  return factors;
}

}  // namespace roil::statistics
