// The bonded terms that have a kernel of their own: their formulas, and their forces and virials
// against finite differences.

#include <cmath>

#include <gmock/gmock.h>

#include "md/gradients.hpp"
#include "support/backends.hpp"

namespace roil::testing {
namespace {

ROIL_TEST_ON_EACH_BACKEND(BondedKernels);

/// Three atoms with arms of 1 and 1.2, and an angle of 120 degrees between them.
Sample bent_triple() {
  Sample sample = ideal_gas(3, 0.003);
  sample.frame.positions = {{1, 0, 0}, {0, 0, 0}, {-0.6, 1.2 * std::sqrt(0.75), 0}};
  return sample;
}

double energy_of(const Sample& sample, Device& device, md::term::Index term) {
  return sample.context(device, md::Precision::double_)->observe().energy[term];
}

TEST_P(BondedKernels, AQuarticBondAddsToAHarmonicOne) {
  Sample sample = bent_triple();
  sample.topology.bonded.add(HarmonicBond{{0, 1}, 10, 0.8});
  sample.topology.bonded.add(QuarticBond{{1, 2}, 1.7, 40, -24, 32});
  EXPECT_NEAR(energy_of(sample, device(), md::term::bond), 0.2 + (10 + 3 + 2), 1e-12);
  expect_consistent(shaken(sample, 0.05), device());
}

TEST_P(BondedKernels, RestrictedBendingHasItsFormula) {
  Sample sample = bent_triple();
  sample.topology.bonded.add(RestrictedBendingAngle{{0, 1, 2}, 24, std::acos(0.25)});
  EXPECT_NEAR(energy_of(sample, device(), md::term::angle), 12 * 0.75 * 0.75 / 0.75, 1e-12);
  expect_consistent(shaken(sample, 0.05), device());

  // At 175 degrees the barrier is steep, and single precision must still follow it.
  sample.frame.positions[2] = {-1.2, 0.1, 0.03};
  expect_consistent(sample, device());
}

TEST_P(BondedKernels, ABreakableBondHasItsFormulaWithAndWithoutItsCore) {
  Sample sample = bent_triple();
  for (const int first : {0, 1}) {
    sample.topology.bonded.add(
        BreakableQuarticBond{{first, first + 1}, 1200, -0.55, 0.25, 1.3, 34, 2, 1});
  }
  const double at_1 = 1200 * 0.09 * 0.25 * -0.55 + 34 + 2, at_1_2 = 1200 * 0.01 * 0.45 * -0.35 + 34;
  EXPECT_NEAR(energy_of(sample, device(), md::term::bond), at_1 + at_1_2, 1e-11);
  expect_consistent(shaken(sample, 0.01), device());
}

TEST_P(BondedKernels, ABondThatWouldBreakIsNamed) {
  using ::testing::AllOf, ::testing::HasSubstr, ::testing::ThrowsMessage;
  Sample sample = bent_triple();
  // The intact FENE bond comes first among the bonds that have a limit.
  sample.topology.bonded.add(FeneBond{{0, 1}, 30, 1.5, 1, 1});
  sample.topology.bonded.add(BreakableQuarticBond{{1, 2}, 1200, -0.55, 0.25, 1.15, 34, 1, 1});
  EXPECT_THAT([&] { sample.context(device())->observe(); },
              ThrowsMessage<InstabilityError>(AllOf(HasSubstr("quartic bond between atom 2 "),
                                                    HasSubstr("length is 1.2,"),
                                                    HasSubstr("LAMMPS would break"))));
}

}  // namespace
}  // namespace roil::testing
