#include "roil/md/forces/pair/dispersion.hpp"

#include <numbers>

#include "roil/md/forces/pair/lennard_jones.hpp"

namespace roil::md {
namespace {

/// 2 pi times the integral of r^2 (E - E_modified) over all r, and likewise for r F. `sum` holds c6
/// and c12, summed over all ordered pairs of atoms.
DispersionCorrection correction_for(LennardJones sum, const ForceSettings& settings) {
  const double cutoff = settings.cutoff;

  // The integrals of r^2 E and of r^3 F, first beyond the cutoff.
  const double tail6 = sum.c6 * std::pow(cutoff, -3) / 3;
  const double tail12 = sum.c12 * std::pow(cutoff, -9) / 9;
  double energy = tail12 - tail6, virial = 12 * tail12 - 6 * tail6;

  // Up to where a switch starts, the modifier is a constant shift.
  const auto modified = SwitchedLennardJones<double>::from(settings);
  const ShiftedLennardJones<double>& plain = modified.force_switched.plain;
  const double start = is_switched(settings.lj_modifier) ? settings.switch_from : cutoff;
  energy += (sum.c12 * plain.shift12 - sum.c6 * plain.shift6) * std::pow(start, 3) / 3;

  // The switched range is integrated by the midpoint rule.
  constexpr int points = 2000;
  const double step = (cutoff - start) / points;
  const auto coefficients = LjCoefficients<double>::from(sum);
  for (int point = 0; point < points; ++point) {
    const auto r = Distance<double>::from_squared(square(start + (point + 0.5) * step));
    const PairResult<double> whole = ShiftedLennardJones<double>{}(r, coefficients);
    const PairResult<double> kept = modified(r, coefficients);
    energy += step * r.squared * (whole.energy - kept.energy);
    virial += step * square(r.squared) * (whole.force_over_r - kept.force_over_r);
  }
  return {2 * std::numbers::pi * energy, 2 * std::numbers::pi * virial};
}

}  // namespace

DispersionCorrection dispersion_correction(const Species& species, const ForceSettings& settings) {
  if (!settings.dispersion_correction || settings.periodic != std::array{true, true, true})
    return {};
  const auto over_pairs = [&](int a, int b, LennardJones pair) {
    const double pairs = species.population[a] * species.population[b];
    return LennardJones{pairs * pair.c6, pairs * pair.c12};
  };
  DispersionCorrection total;
  for (const PairTerm& term : settings.pairs) {
    const auto* pair = std::get_if<LennardJones>(&term.potential);
    if (!pair) continue;
    const auto [a, b] = term.types;
    const DispersionCorrection part =
        correction_for(over_pairs(a, b, *pair),
                       {term.cutoff, term.shifted ? LjModifier::shift : LjModifier::none});
    total.energy += (a == b ? 1 : 2) * part.energy;
    total.virial += (a == b ? 1 : 2) * part.virial;
  }
  if (!settings.pairs.empty() || settings.cutoff == 0) return total;

  LennardJones sum;
  for (int a = 0; a < species.type_count; ++a) {
    for (int b = 0; b < species.type_count; ++b) {
      LennardJones pair = species.lennard_jones[a * species.type_count + b];
      // Lennard-Jones PME leaves only the departure from geometric mixing.
      if (settings.lj_pme_remainder > 0) pair.c6 -= species.mesh_weight[a] * species.mesh_weight[b];
      const LennardJones part = over_pairs(a, b, pair);
      sum = {sum.c6 + part.c6, sum.c12 + part.c12};
    }
  }
  return correction_for(sum, settings);
}

}  // namespace roil::md
