#pragma once

// Free energies from the time series of several windows, each of which samples one state.

#include <cstddef>
#include <span>
#include <vector>

#include "roil/model/statistics/mbar.hpp"

namespace roil::statistics {

struct WindowSeries {
  /// Its samples in the order of time: the reduced energy in each state, and further values.
  struct Sample {
    std::vector<double> energies, values;
  };
  std::vector<Sample> samples;
};

/// Drops each window's equilibration, thins the rest to about one sample per correlation time, and
/// solves MBAR for those. Errors allow for the correlation that is left.
class WindowAnalysis {
 public:
  /// The samples of a window that are used: `count` of them, `stride` apart, from `first` on.
  struct Choice {
    std::size_t first, stride, count;
  };

  /// Each of two or more windows has a sample at least. Windows that have exchanged replicas have
  /// equally many, and are correlated with one another, so they count as one time series.
  WindowAnalysis(std::span<const WindowSeries> windows, bool have_exchanged);
  /// With the samples chosen by the caller.
  WindowAnalysis(std::span<const WindowSeries> windows, bool have_exchanged,
                 std::vector<Choice> choices);

  const std::vector<Choice>& choices() const { return choices_; }
  /// Of the chosen samples, window after window.
  const Mbar& mbar() const { return mbar_; }
  /// One of the further values, for each of those samples.
  std::vector<double> values(std::size_t index) const;

  /// The free energy of `to` less that of `from`, in kT.
  Estimate difference(const Mbar::State& from, const Mbar::State& to) const;
  Estimate difference(int from, int to) const {
    return difference(mbar_.state(from), mbar_.state(to));
  }
  /// The sum over windows and values of `factors[window][value]` times that value's mean there.
  Estimate sum_of_means(const std::vector<std::vector<double>>& factors) const;

  /// How well the states up to `state` are joined to those after it: the share of a window's
  /// samples that could have come from the other side. For states that overlap with their
  /// neighbours alone, it is the overlap matrix's entry beside the diagonal.
  double overlap_after(int state) const;

 private:
  /// The variance of the sum of `terms`, one for each chosen sample.
  struct Variance {
    double if_independent = 0, correlated = 0;
  };
  Variance variance_of_sum(std::span<const double> terms) const;

  bool have_exchanged_;
  std::vector<Choice> choices_;
  Mbar mbar_;
  std::vector<std::vector<double>> values_;
};

/// The trapezoid rule along a path of points with several coordinates: the factor of each
/// derivative at each point, for `WindowAnalysis::sum_of_means`. That is thermodynamic integration.
std::vector<std::vector<double>> trapezoid_factors(const std::vector<std::vector<double>>& path);

}  // namespace roil::statistics
