#include <random>

#include "md/systems.hpp"
#include "roil/md/constraints/settle.hpp"
#include "roil/md/constraints/shake.hpp"
#include "support/backends.hpp"

namespace roil::testing {
namespace {

ROIL_TEST_ON_EACH_BACKEND(Constraints);

TEST(Settle, SolvesTheEquationsOfShake) {
  const double oh = 0.1, hh = 0.16, inverse_mass[] = {1.0 / 16, 1.0 / 2, 1.0 / 2};
  const double squared_lengths[] = {oh * oh, oh * oh, hh * hh};
  const Vec3d r[] = {{}, {0.06, 0.048, 0.064}, {0.06, -0.048, -0.064}};
  std::mt19937 random(1);
  std::normal_distribution<double> normal(0, 0.006);
  for (int trial = 0; trial < 100; ++trial) {
    Vec3d settled[3], shaken[3];
    for (int k = 0; k < 3; ++k) {
      settled[k] = shaken[k] = {normal(random), normal(random), normal(random)};
    }
    md::SettleWater::constrain(md::SettleWater::geometry(16, 2, oh, hh), r, inverse_mass, settled);
    md::shake<md::SettleWater>(squared_lengths, r, inverse_mass, shaken);
    for (int k = 0; k < 3; ++k) EXPECT_LT(norm(settled[k] - shaken[k]), 1e-12);
  }
}

TEST_P(Constraints, HoldThroughEveryKindOfStage) {
  const Sample sample = solution(6, Cell::triclinic, true);
  const auto context = sample.context(device());
  const md::Thermostat bath{"langevin", 300, 0.1};
  const md::Stage stages[] = {{md::Minimization{500}},
                              {md::Dynamics{0.002, 300, bath, md::Barostat{0.06, 1, 7e-4}}},
                              {md::Dynamics{0.004}}};
  int index = 0;
  for (const md::Stage& stage : stages) {
    context->begin(stage, index++);
    context->advance(60);
    const std::vector<Vec3d> r = context->capture(false)().positions;
    for (const ConstraintGroup& group : sample.topology.constraints) {
      const auto length = [&](int a, int b) { return norm(r[group.atoms[a]] - r[group.atoms[b]]); };
      for (int k = 1; k < group.size; ++k) ASSERT_NEAR(length(0, k), group.lengths[k - 1], 1e-11);
      if (group.water) {
        ASSERT_NEAR(length(1, 2), group.lengths[2], 1e-11);
      }
    }
  }
}

TEST_P(Constraints, ReduceTheDegreesOfFreedomAsDoesComMotionRemoval) {
  const Sample sample = solution(5, Cell::cubic, true);
  int free = 3 * static_cast<int>(sample.topology.atoms.size());
  for (const ConstraintGroup& group : sample.topology.constraints) {
    free -= group.water ? 3 : group.size - 1;
  }
  const auto count = [&](const md::Stage& stage) {
    const auto context = sample.context(device());
    context->begin(stage, 0);
    const md::Observables found = context->observe();
    EXPECT_NEAR(found.temperature, 300, 0.1);
    return found.degrees_of_freedom;
  };
  const md::Thermostat bath{"langevin", 300, 1};
  EXPECT_EQ(count({md::Dynamics{1e-5, 300}}), free - 3);
  EXPECT_EQ(count({md::Dynamics{1e-5, 300, bath}}), free);
  EXPECT_EQ(count({md::Dynamics{1e-5, 300, bath, {}, true}}), free - 3);
  EXPECT_EQ(count({md::Dynamics{1e-5, 300}, {{{0}, 100}}}), free);
}

}  // namespace
}  // namespace roil::testing
