// The free energies f minimise the convex function
//   sum_n ln sum_k N_k exp(f_k - u_nk) - sum_k N_k f_k.
// With p_nk the probability that sample n came from state k, its gradient is sum_n p_nk - N_k, and
// its Hessian is H = diag(sum_n p_n) - p^T p.

#include "roil/model/statistics/mbar.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numeric>
#include <utility>

#include <Eigen/Cholesky>
#include <Eigen/Core>

namespace roil::statistics {
namespace {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
/// A column for each sample, and a row for each state.
using SampleMatrix = Eigen::Map<const Matrix>;

/// Replaces logarithms by their exponentials, scaled to add up to 1. Returns ln of the plain sum.
double normalize_exponentials(std::span<double> logarithms) {
  const double largest = std::ranges::max(logarithms);
  double sum = 0;
  for (double& value : logarithms) sum += value = std::exp(value - largest);
  for (double& value : logarithms) value /= sum;
  return largest + std::log(sum);
}

/// The function above at one set of free energies.
struct Likelihood {
  Likelihood(const SampleMatrix& energies, const Vector& counts, Vector at)
      : free_energies(std::move(at)), origins(energies.size()), log_mixture(energies.cols()) {
    const auto states = static_cast<std::size_t>(counts.size());
    std::vector<double> offsets(states);
    for (std::size_t k = 0; k < states; ++k) offsets[k] = free_energies[k] + std::log(counts[k]);
    gradient = -counts;
    value = -counts.dot(free_energies);
    for (std::size_t n = 0; n < log_mixture.size(); ++n) {
      const std::span<double> row = std::span(origins).subspan(n * states, states);
      for (std::size_t k = 0; k < states; ++k) row[k] = offsets[k] - energies(k, n);
      value += log_mixture[n] = normalize_exponentials(row);
      for (std::size_t k = 0; k < states; ++k) gradient[k] += row[k];
    }
  }

  /// p^T p.
  Matrix shared_samples() const {
    const SampleMatrix p(origins.data(), gradient.size(), std::ssize(log_mixture));
    return p * p.transpose();
  }

  Vector free_energies, gradient;
  std::vector<double> origins, log_mixture;
  double value;
};

/// The Hessian is singular, since a constant may be added to all free energies. A constant added to
/// all its entries changes no difference. The ridge gives states that share no sample a huge error.
Matrix inverse_hessian(const Matrix& shared_samples, const Vector& counts) {
  const Eigen::Index states = counts.size();
  Matrix hessian = -shared_samples;
  for (Eigen::Index k = 0; k < states; ++k)
    hessian(k, k) += shared_samples.col(k).sum() + 1e-13 * counts.sum();
  for (Eigen::Index i = 0; i < states; ++i) {
    for (Eigen::Index j = 0; j < states; ++j) hessian(i, j) += counts[i] * counts[j] / counts.sum();
  }
  return hessian.ldlt().solve(Matrix::Identity(states, states));
}

/// Between successive sampled states: the mean of the median work forwards and backwards.
Vector guess_free_energies(const SampleMatrix& energies, const std::vector<std::size_t>& counts) {
  std::vector<std::size_t> starts(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), std::size_t{0});
  const auto median_work = [&](std::size_t from, std::size_t to) {
    std::vector<double> work(counts[from]);
    for (std::size_t n = 0; n < work.size(); ++n)
      work[n] = energies(to, starts[from] + n) - energies(from, starts[from] + n);
    const auto middle = work.begin() + std::ssize(work) / 2;
    std::nth_element(work.begin(), middle, work.end());
    return *middle;
  };
  Vector guess = Vector::Zero(std::ssize(counts));
  for (std::size_t k = 0, last = counts.size(); k < counts.size(); ++k) {
    if (counts[k] == 0) continue;
    if (last < k) {
      const double step = (median_work(last, k) - median_work(k, last)) / 2;
      guess[k] = guess[last] + (std::isfinite(step) ? step : 0);
    }
    last = k;
  }
  return guess;
}

/// The step of the self-consistent equations, which is slow but never leads uphill.
Vector self_consistent_step(const SampleMatrix& energies, const Likelihood& now) {
  Vector next(energies.rows());
  std::vector<double> terms(now.log_mixture.size());
  for (Eigen::Index k = 0; k < next.size(); ++k) {
    for (std::size_t n = 0; n < terms.size(); ++n) terms[n] = -energies(k, n) - now.log_mixture[n];
    const double free_energy = -normalize_exponentials(terms);
    next[k] = std::isfinite(free_energy) ? free_energy : 0;
  }
  return next;
}

/// Newton's method, with shorter steps or a self-consistent one where it overshoots.
Likelihood maximize_likelihood(const SampleMatrix& energies, const Vector& counts, Vector guess) {
  constexpr int most_iterations = 200, most_halvings = 8;
  Likelihood now(energies, counts, std::move(guess));
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    if (now.gradient.norm() < 1e-12 * counts.sum()) break;
    Vector step = -(inverse_hessian(now.shared_samples(), counts) * now.gradient);
    // Close to the minimum, the function changes by less than its rounding errors.
    const bool is_close = step.cwiseAbs().maxCoeff() < 1e-2;
    bool has_moved = false;
    for (int halving = 0; halving < most_halvings && !has_moved; ++halving, step /= 2) {
      Likelihood trial(energies, counts, now.free_energies + step);
      has_moved = is_close ? trial.gradient.norm() < now.gradient.norm() : trial.value < now.value;
      if (has_moved) now = std::move(trial);
    }
    if (has_moved) continue;
    if (is_close) break;
    now = Likelihood(energies, counts, self_consistent_step(energies, now));
  }
  return now;
}

}  // namespace

Mbar::Mbar(std::vector<double> energies, std::vector<std::size_t> counts)
    : energies_(std::move(energies)), counts_(std::move(counts)) {
  Vector sizes(states());
  std::ranges::copy(counts_, sizes.data());
  const SampleMatrix table(energies_.data(), states(), std::ssize(energies_) / states());
  assert(sizes.sum() == static_cast<double>(table.cols()) && table.cols() > 0);

  Likelihood solution = maximize_likelihood(table, sizes, guess_free_energies(table, counts_));
  const Matrix shared = solution.shared_samples();
  const Matrix covariance = inverse_hessian(shared, sizes);
  covariance_.assign(covariance.data(), covariance.data() + covariance.size());
  log_mixture_ = std::move(solution.log_mixture);
  origins_ = std::move(solution.origins);
  for (int i = 0; i < states(); ++i) {
    const std::vector<double> row = mean_origins(state(i).weights);
    overlaps_.insert(overlaps_.end(), row.begin(), row.end());
  }
}

Mbar::State Mbar::state(int index) const {
  std::vector<double> energies(samples());
  for (std::size_t n = 0; n < samples(); ++n) energies[n] = energies_[n * states() + index];
  return state(energies);
}

Mbar::State Mbar::state(std::span<const double> energies) const {
  std::vector<double> weights(samples());
  for (std::size_t n = 0; n < samples(); ++n) weights[n] = -energies[n] - log_mixture_[n];
  const double free_energy = -normalize_exponentials(weights);
  return {free_energy, std::move(weights)};
}

std::vector<double> Mbar::mean_origins(std::span<const double> weights) const {
  std::vector<double> sums(states());
  for (std::size_t n = 0; n < samples(); ++n) {
    for (int k = 0; k < states(); ++k) sums[k] += weights[n] * origins_[n * states() + k];
  }
  return sums;
}

// With d the change of the weights, a sample acts through its own weight and through the free
// energies: its influence is -(d + p H^-1 p^T d).
std::vector<double> Mbar::influences(const State& from, const State& to) const {
  std::vector<double> result(samples());
  std::ranges::transform(from.weights, to.weights, result.begin(), std::minus());
  const std::vector<double> pull = mean_origins(result);
  std::vector<double> shift(states());
  for (int k = 0; k < states(); ++k)
    shift[k] = std::inner_product(pull.begin(), pull.end(), &covariance_[k * pull.size()], 0.0);
  for (std::size_t n = 0; n < samples(); ++n)
    result[n] += std::inner_product(shift.begin(), shift.end(), &origins_[n * states()], 0.0);
  return result;
}

// The variance is d^T (1 + p H^-1 p^T) d, which is equation 8 of Shirts and Chodera.
Estimate Mbar::difference(const State& from, const State& to) const {
  const std::vector<double> influence = influences(from, to);
  double sum = 0;
  for (std::size_t n = 0; n < samples(); ++n)
    sum += (from.weights[n] - to.weights[n]) * influence[n];
  return {to.free_energy - from.free_energy, std::sqrt(std::max(sum, 0.0))};
}

}  // namespace roil::statistics
