#pragma once

// The multistate Bennett acceptance ratio, after Shirts and Chodera, J. Chem. Phys. 129, 124105
// (2008). All energies are reduced: in units of kT.

#include <cstddef>
#include <span>
#include <vector>

#include "roil/model/statistics/time_series.hpp"

namespace roil::statistics {

/// A sample may have a constant added to its energies in all states, which changes no result.
class Mbar {
 public:
  /// A state, which need not have been sampled: its free energy, and the weight of each sample in
  /// its averages. The weights add up to 1.
  struct State {
    double free_energy;
    std::vector<double> weights;
  };

  /// `energies` has a row for each sample, with its energy in every state. The first `counts[0]`
  /// samples were drawn from state 0, the next `counts[1]` from state 1, and so on. A count may be
  /// zero, but not all of them. An energy may be infinite, except in the sample's own state.
  Mbar(std::vector<double> energies, std::vector<std::size_t> counts);

  int states() const { return static_cast<int>(counts_.size()); }
  std::size_t samples() const { return log_mixture_.size(); }
  const std::vector<std::size_t>& counts() const { return counts_; }

  State state(int index) const;
  /// The state in which the samples have these energies, of which at least one is finite. For a bin
  /// of a profile, give the samples outside it an infinite energy.
  State state(std::span<const double> energies) const;

  /// The free energy of `to` less that of `from`, with the error for independent samples.
  Estimate difference(const State& from, const State& to) const;
  /// What each sample adds to that difference, to first order and up to a constant for each state.
  std::vector<double> influences(const State& from, const State& to) const;

  /// The overlap matrix: the probability that a sample of state i would be taken for one of state
  /// j, at [i * states() + j].
  const std::vector<double>& overlaps() const { return overlaps_; }

 private:
  /// For each state, the sum over the samples of `weights` times `origins_`.
  std::vector<double> mean_origins(std::span<const double> weights) const;

  std::vector<double> energies_;
  std::vector<std::size_t> counts_;
  /// For each sample, ln sum_k N_k exp(f_k - u_k).
  std::vector<double> log_mixture_;
  /// For each sample and state, the probability that the sample came from the state.
  std::vector<double> origins_;
  /// The inverse of the Hessian of the likelihood in the free energies, states() by states().
  std::vector<double> covariance_;
  std::vector<double> overlaps_;
};

}  // namespace roil::statistics
