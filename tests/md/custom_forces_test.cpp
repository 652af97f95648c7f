#include "md/custom_forces.hpp"

#include <gmock/gmock.h>

#include "md/gradients.hpp"
#include "roil/md/forces/force.hpp"
#include "support/backends.hpp"

namespace roil::testing {
namespace {

using md::Dynamics, md::Precision, md::Thermostat;

ROIL_TEST_ON_EACH_BACKEND(CustomForces);

Sample crystal_with(const std::vector<md::ForceFactory>& forces) {
  Sample sample = shaken(crystal(4, 0.8), 0.03);
  sample.forces.custom_forces = forces;
  sample.forces.reproducible = true;
  return sample;
}

Archive saved_by(md::Context& context) {
  Archive archive;
  context.save(archive);
  return archive;
}

TEST_P(CustomForces, AreTheSlopesOfTheirEnergy) {
  for (const md::ForceFactory& force : {springs(30), springs_on_host(30)}) {
    Sample sample = crystal_with({force});
    sample.forces.reproducible = false;
    sample.forces.lj_modifier = md::LjModifier::force_switch;
    sample.forces.switch_from = 2;
    EXPECT_GT(sample.context(device())->observe().custom_energy.at("springs"), 1000);
    expect_consistent(sample, device());
  }
}

TEST_P(CustomForces, ActInVacuumToo) {
  Sample sample = ideal_gas(2, 1);
  sample.frame = {{{0, 0, 0}, {0, 0.6, 0}}};
  sample.forces.custom_forces = {springs(8)};
  const auto context = sample.context(device(), Precision::double_);
  EXPECT_NEAR(context->energies().total, 1, 1e-12);
  EXPECT_NEAR(context->forces()[0].y, 4, 1e-12);
}

TEST_P(CustomForces, OnTheHostRunOutsideGraphsAndGiveTheSameTrajectory) {
  const md::Stage stage{
      Dynamics{0.002, 1, Thermostat{"langevin", 1, 1}, md::Barostat{1, 0.5, 0.01}}};
  const Sample on_device = crystal_with({springs(5)}), on_host = crystal_with({springs_on_host(5)});
  const auto expected = on_device.context(device(), Precision::double_);
  expected->begin(stage, 0);
  expected->advance(60);

  const auto found = on_host.context(device(), Precision::double_);
  found->begin(stage, 0);
  const std::size_t graphs = device().graphs_built();
  found->advance(60);
  // The lists' rebuild involves no force, and stays a graph.
  EXPECT_LE(device().graphs_built(), graphs + 1);
  EXPECT_LT(relative_error(found->frame().velocities, expected->frame().velocities), 1e-9);
  EXPECT_NE(found->box(), on_host.frame.box);
}

TEST_P(CustomForces, AreToldOfEachStepOnceThoughSomeAreEvaluatedAgain) {
  for (const bool on_host : {false, true}) {
    const Sample sample = crystal_with({ratchet(100), on_host ? springs_on_host(0) : springs(0)});
    const auto context = sample.context(device());
    // The barostat's trial runs take steps of their own.
    context->begin({Dynamics{0.001, 1, Thermostat{"v-rescale", 1, 1}, md::Barostat{1, 50}}}, 0);
    context->advance(13);
    context->observe();
    // The fixed-point sums overflow, so the next step halts and is taken again.
    const double capacity = saved_by(*context).get<Archive::Reals>("md/force_capacity").front();
    context->set_parameter("spring_k", 2 * capacity);
    context->advance(4);
    context->set_parameter("spring_k", 0);
    EXPECT_GT(saved_by(*context).get<Archive::Reals>("md/force_capacity").front(), capacity);
    context->begin({Dynamics{0.001}}, 1);
    context->advance(5);

    const Archive archive = saved_by(*context);
    EXPECT_EQ(archive.get<Archive::Reals>("md/forces/0/state")[1], 22);
    if (!on_host) continue;
    EXPECT_EQ(archive.get<Archive::Integers>("md/forces/1/steps").front(), 22);
  }
}

TEST_P(CustomForces, KeepTheirStateAcrossACheckpoint) {
  const Sample sample = crystal_with({ratchet(100)});
  const md::Stage stage{Dynamics{0.005, 1, Thermostat{"langevin", 1, 1}}};
  const auto whole = sample.context(device()), resumed = sample.context(device());
  whole->begin(stage, 0);
  // The state matters only while the atom is behind its farthest point.
  while (whole->step() < 200 && whole->energies().terms.at("ratchet") < 0.01) whole->advance(1);
  ASSERT_LT(whole->step(), 200);

  resumed->restore(saved_by(*whole), stage, 0);
  EXPECT_EQ(resumed->energies().terms, whole->energies().terms);
  whole->advance(50);
  resumed->advance(50);
  EXPECT_TRUE(resumed->frame().positions == whole->frame().positions);
}

TEST_P(CustomForces, ShareAParameterByItsName) {
  const Sample one = crystal_with({springs(6)}), two = crystal_with({springs(1), springs(1)});
  const auto context = two.context(device());
  context->set_parameter("spring_k", 3);
  EXPECT_NEAR(context->energies().terms.at("springs"),
              one.context(device())->energies().terms.at("springs"), 1e-9);
  const Sample at_odds = crystal_with({springs(1), springs(2)});
  EXPECT_THAT([&] { at_odds.context(device()); },
              ::testing::ThrowsMessage<InputError>(::testing::HasSubstr("start it at 1 and 2")));
}

}  // namespace
}  // namespace roil::testing
