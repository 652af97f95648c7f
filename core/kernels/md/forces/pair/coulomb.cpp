#include "roil/md/forces/pair/coulomb.hpp"

#include <algorithm>
#include <array>

#include "roil/device/loops/linear_system.hpp"

namespace roil::md {
namespace {

constexpr int samples = 200, unknowns = 8;

/// The long-range part of the force, over r, with the cutoff as the unit of length.
double long_range_force(double reduced_splitting, double r_squared) {
  const auto r = Distance<double>::from_squared(r_squared);
  return -ExactEwald<double>{reduced_splitting}.excluded(r).force_over_r;
}

/// Fits (c0 + c1 s + c2 s^2) / (1 + c3 s + ... + c7 s^5) for s in (0, 1]. Multiplied through by the
/// denominator, the problem is linear; weights from the last round's denominator undo the bias.
std::array<double, unknowns> fit_rational(double reduced_splitting) {
  std::array<double, unknowns> c{};
  for (int round = 0; round < 8; ++round) {
    LinearSystem<unknowns> normal{};
    double solution[unknowns] = {};
    for (int sample = 1; sample <= samples; ++sample) {
      const double s = square(static_cast<double>(sample) / samples);
      const double target = long_range_force(reduced_splitting, s);
      double basis[unknowns] = {1, s, s * s}, denominator = 1;
      for (int k = 3; k < unknowns; ++k) {
        basis[k] = -target * std::pow(s, k - 2);
        denominator += c[k] * std::pow(s, k - 2);
      }
      // The force is r times the function, and the number of pairs grows as r^2.
      const double weight = square(s / denominator);
      for (int row = 0; row < unknowns; ++row) {
        solution[row] += weight * basis[row] * target;
        for (int k = 0; k < unknowns; ++k) normal.matrix[row][k] += weight * basis[row] * basis[k];
      }
    }
    normal.factor();
    normal.solve(solution);
    std::copy_n(solution, unknowns, c.begin());
  }
  return c;
}

}  // namespace

std::optional<FittedEwald<float>> fit_ewald(double splitting, double cutoff) {
  if (splitting == 0) return FittedEwald<float>{{}, {}, {1}};
  const std::array<double, unknowns> c = fit_rational(splitting * cutoff);
  FittedEwald<float> fit{{static_cast<float>(splitting)}};
  for (int k = 0; k < 3; ++k) fit.numerator[k] = c[k] / c[7] * std::pow(cutoff, 7 - 2 * k);
  for (int k = 0; k < 5; ++k) {
    fit.denominator[k] = (k == 0 ? 1 : c[k + 2]) / c[7] * std::pow(cutoff, 10 - 2 * k);
  }

  const ExactEwald<double> exact{splitting};
  const double allowed = exact(Distance<double>::from_squared(square(cutoff))).force_over_r / 20;
  for (int sample = 1; sample <= samples; ++sample) {
    const auto r = Distance<float>::from_squared(square(cutoff * sample / samples));
    const double error =
        fit(r).force_over_r - exact(Distance<double>::from_squared(r.squared)).force_over_r;
    const double rounding = 1e-6 * r.inverse * r.inverse_squared;
    if (!(std::abs(error) * sample / samples < allowed + rounding)) return std::nullopt;
  }
  return fit;
}

}  // namespace roil::md
