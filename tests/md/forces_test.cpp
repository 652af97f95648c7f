#include <cmath>
#include <numbers>
#include <set>

#include "md/direct_sums.hpp"
#include "md/gradients.hpp"
#include "support/backends.hpp"

namespace roil::testing {
namespace {

using md::LjModifier, md::Precision;
namespace term = md::term;

ROIL_TEST_ON_EACH_BACKEND(Forces);

Sample nonbonded_only(Sample sample) {
  sample.topology.bonded.of<HarmonicBond>().clear();
  sample.topology.bonded.of<HarmonicAngle>().clear();
  sample.topology.bonded.of<PeriodicTorsion>().clear();
  sample.topology.scaled_pairs.clear();
  sample.forces.lj_modifier = LjModifier::none;
  return sample;
}

TEST_P(Forces, MatchDirectSumsInEachKindOfCell) {
  for (const Cell cell : {Cell::cubic, Cell::triclinic, Cell::none}) {
    Sample sample = nonbonded_only(solution(6, cell, false));
    sample.forces.pme_force_error = 1e-3;
    const DirectSums expected = direct_sums(sample);
    for (const auto& [precision, tolerance] :
         {std::pair{Precision::double_, 2e-6}, {Precision::mixed, 3e-5}}) {
      SCOPED_TRACE(::testing::Message() << "cell " << int(cell) << ", within " << tolerance);
      const auto context = sample.context(device(), precision);
      const md::Observables found = context->observe();
      EXPECT_NEAR(found.energy[term::lj], expected.lj, tolerance * std::abs(expected.lj));
      // Random orientations leave little Coulomb energy, so the scale is that of a liquid.
      EXPECT_NEAR(found.energy[term::coulomb], expected.coulomb, tolerance * 50 * 216);
      EXPECT_LT(relative_error(context->forces(), expected.forces), tolerance);
    }
  }
}

TEST_P(Forces, MeetTheStatedPmeErrorWithEverySplineOrder) {
  Sample sample = nonbonded_only(solution(6, Cell::triclinic, false));
  const DirectSums expected = direct_sums(sample);
  std::set<int> orders;
  for (const double wanted : {8.0, 2.0, 0.5, 0.1, 0.02}) {
    sample.forces.pme_force_error = wanted;
    const auto context = sample.context(device());
    const std::vector<Vec3d> forces = context->forces();
    double sum = 0;
    for (std::size_t k = 0; k < forces.size(); ++k) {
      sum += norm_squared(forces[k] - expected.forces[k]);
    }
    const double error = std::sqrt(sum / static_cast<double>(forces.size()));
    EXPECT_LT(error, wanted);
    EXPECT_GT(error, wanted / 10);
    orders.insert(context->plan().pme->order);
  }
  EXPECT_GE(orders.size(), 3);
}

TEST_P(Forces, InMixedPrecisionFollowTheCpuInDouble) {
  Device cpu = Device::cpu();
  for (const LjModifier modifier :
       {LjModifier::shift, LjModifier::potential_switch, LjModifier::force_switch}) {
    Sample sample = solution(11, Cell::triclinic, true);
    sample.forces = {.cutoff = 0.9, .lj_modifier = modifier, .switch_from = 0.7};
    const auto exact = sample.context(cpu, Precision::double_), mixed = sample.context(device());
    EXPECT_LT(relative_error(mixed->forces(), exact->forces()), 5e-5);
    const md::Observables expected = exact->observe(), found = mixed->observe();
    for (int k = 0; k < term::count; ++k) {
      EXPECT_NEAR(found.energy[k], expected.energy[k], 1e-5 * std::abs(expected.energy[k]) + 0.2)
          << term::names[k];
    }
    EXPECT_NEAR(found.pressure, expected.pressure, 1e-4 * std::abs(expected.pressure));
  }
}

TEST_P(Forces, OfADropletInAnEmptyBoxAndOfADenseCrystalMatchDirectSums) {
  Sample droplet = crystal(5, 1.0), dense = crystal(5, 1.0);
  droplet.frame.box = Box{}.scaled(60);
  dense.forces.cutoff = dense.frame.box->least_height() / 2;
  for (Sample sample : {shaken(droplet, 0.05), shaken(dense, 0.05)}) {
    sample.forces.lj_modifier = LjModifier::none;
    const DirectSums expected = direct_sums(sample);
    EXPECT_LT(
        relative_error(sample.context(device(), Precision::double_)->forces(), expected.forces),
        1e-12);
    EXPECT_LT(relative_error(sample.context(device())->forces(), expected.forces), 1e-4);
  }
}

TEST_P(Forces, GetTheTextbookDispersionCorrection) {
  Sample sample = crystal(4, 0.8);
  sample.forces.lj_modifier = LjModifier::none;
  const md::Observables found = sample.context(device())->observe();
  const double third = std::pow(2.5, -3), ninth = std::pow(2.5, -9), factor = std::numbers::pi / 3;
  EXPECT_NEAR(found.dispersion_correction / 256, 8 * factor * 0.8 * (ninth / 3 - third), 1e-12);
  const md::Tensor& virial = found.virial_pressure;
  EXPECT_NEAR(found.pressure - (virial[0] + virial[1] + virial[2]) / 3,
              16 * factor * 0.64 * (2 * ninth / 3 - third), 1e-12);
}

}  // namespace
}  // namespace roil::testing
