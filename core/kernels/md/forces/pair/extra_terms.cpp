#include "roil/md/forces/pair/extra_terms.hpp"

#include "roil/device/loops/linear_system.hpp"

namespace roil::md {

double dispersion_splitting(const ForceSettings& settings) {
  if (settings.lj_pme_remainder == 0) return 0;
  // Splitting times cutoff, by bisection.
  double low = 1, high = 6;
  for (int round = 0; round < 40; ++round) {
    const double middle = (low + high) / 2;
    const bool is_enough =
        SmoothDispersion<double>{1}.remainder(middle) < settings.lj_pme_remainder;
    (is_enough ? high : low) = middle;
  }
  return high / settings.cutoff;
}

std::optional<FittedExtraTerms<float>> fit_extra_terms(const ForceSettings& settings) {
  FittedExtraTerms<float> fit{ExtraTerms<float>::from(settings), {1}};
  if (settings.lj_pme_remainder == 0) return fit;

  // Least squares on the relative error, with the cutoff as the unit of length.
  constexpr int points = 200, terms = FittedExtraTerms<float>::degree + 1;
  const SmoothDispersion<double> exact{square(dispersion_splitting(settings) * settings.cutoff)};
  const auto basis = [&](int point, int k) {
    const double s = square(static_cast<double>(point) / points);
    return exact(s).force_over_r * std::pow(s, k);
  };
  LinearSystem<terms> normal{};
  double solution[terms] = {};
  for (int point = 1; point <= points; ++point) {
    for (int row = 0; row < terms; ++row) {
      solution[row] += basis(point, row);
      for (int k = 0; k < terms; ++k) normal.matrix[row][k] += basis(point, row) * basis(point, k);
    }
  }
  normal.factor();
  normal.solve(solution);

  for (int point = 1; point <= points; ++point) {
    double ratio = 0;
    for (int k = 0; k < terms; ++k) ratio += solution[k] * basis(point, k);
    if (!(std::abs(ratio - 1) < settings.lj_pme_remainder)) return std::nullopt;
  }
  for (int k = 0; k < terms; ++k)
    fit.denominator[k] = solution[k] * std::pow(settings.cutoff, 8 - 2 * k);
  return fit;
}

}  // namespace roil::md
