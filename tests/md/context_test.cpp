#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <string>
#include <utility>

#include <gmock/gmock.h>

#include "md/custom_forces.hpp"
#include "md/gradients.hpp"
#include "roil/md/forces/force.hpp"
#include "roil/md/minimizer.hpp"
#include "support/backends.hpp"

namespace roil::testing {
namespace {

using md::Dynamics, md::Precision, md::Thermostat;
using ::testing::HasSubstr, ::testing::ThrowsMessage;

ROIL_TEST_ON_EACH_BACKEND(Contexts);

void expect_same_energies(md::Context& found, md::Context& expected, double tolerance) {
  const md::Energies ours = found.energies(), theirs = expected.energies();
  ASSERT_EQ(ours.terms.size(), theirs.terms.size());
  for (const auto& [name, value] : theirs.terms)
    EXPECT_NEAR(ours.terms.at(name), value, tolerance * (1 + std::abs(value))) << name;
  EXPECT_NEAR(ours.total, found.observe().potential_energy(), 1e-9 * std::abs(ours.total));
}

/// A liquid with restraints of both kinds, which repeats its bits on any device.
struct RestrainedLiquid {
  RestrainedLiquid() { sample.forces.reproducible = true; }

  Sample sample = crystal(4, 0.8);
  md::Stage stage{Dynamics{0.005, 1, Thermostat{"langevin", 1, 1}},
                  {{{0, 1, 2}, 10}},
                  {{{{3, 4}, {5, 6}}, 20, 1.5}}};
};

TEST_P(Contexts, WithAStateAndAParameterSetMatchAFreshOne) {
  Sample sample = solution(5, Cell::triclinic, false);
  sample.forces.custom_forces = {springs(10)};
  const md::Stage stage{Dynamics{0.0002}};
  const auto changed = sample.context(device(), Precision::double_);
  changed->begin(stage, 0);
  changed->advance(7);

  Sample target = shaken(sample, 0.001);
  target.frame.box = sample.frame.box->scaled(1.03);
  for (Vec3d& r : target.frame.positions) {
    r *= 1.03;
    target.frame.velocities.push_back({std::sin(99 * r.x), std::sin(99 * r.y), std::sin(99 * r.z)});
  }
  target.forces.custom_forces = {springs(25)};
  const auto fresh = target.context(device(), Precision::double_);
  fresh->begin(stage, 0);

  changed->set_positions(target.frame.positions);
  changed->set_box(*target.frame.box);
  changed->set_velocities(target.frame.velocities);
  changed->set_parameter("spring_k", 25);
  const Frame frame = changed->frame();
  EXPECT_TRUE(frame.positions == target.frame.positions);
  EXPECT_TRUE(frame.velocities == target.frame.velocities);
  EXPECT_EQ(changed->box(), target.frame.box);
  EXPECT_EQ(changed->parameter("spring_k"), 25);
  expect_same_energies(*changed, *fresh, 1e-9);

  changed->advance(20);
  fresh->advance(20);
  EXPECT_EQ(changed->step(), 27);
  expect_same_energies(*changed, *fresh, 1e-6);
  EXPECT_LT(relative_error(changed->frame().velocities, fresh->frame().velocities), 1e-6);
}

TEST_P(Contexts, FindTheNeighboursOfAtomsThatWereMovedFar) {
  const Sample sample = crystal(5, 0.8);
  Sample target = shaken(sample, 0.05);
  std::ranges::reverse(target.frame.positions);
  const auto context = sample.context(device(), Precision::double_);
  context->energies();
  context->set_positions(target.frame.positions);
  const auto fresh = target.context(device(), Precision::double_);
  expect_same_energies(*context, *fresh, 1e-12);
  EXPECT_LT(relative_error(context->forces(), fresh->forces()), 1e-12);
}

TEST_P(Contexts, ChangeParametersWithNoAllocationAndNoNewGraph) {
  RestrainedLiquid liquid;
  liquid.sample.forces.reproducible = false;
  liquid.sample.forces.custom_forces = {springs(0.1)};
  const auto context = liquid.sample.context(device());
  context->begin(liquid.stage, 0);
  // Single steps make only a few kinds of graph, and the first 300 meet them all.
  const auto run = [&](int steps) {
    for (int step = 0; step < steps; ++step) {
      context->advance(1);
      context->energies();
    }
    return std::pair{device().memory().allocations + device().pinned_memory().allocations,
                     device().graphs_built()};
  };
  const auto warm = run(300);
  ASSERT_GT(warm.second, 0);

  ASSERT_EQ(context->parameters().size(), 5);
  const double before = context->energies().total;
  for (const auto& [name, value] : context->parameters()) context->set_parameter(name, 1.1 * value);
  context->set_seed(7);
  context->scale_velocities(1.01);
  EXPECT_NE(context->energies().total, before);
  context->energies({{"spring_k", 5}});
  EXPECT_EQ(run(40), warm);
}

TEST_P(Contexts, RunWithChangedParametersAsIfTheStageHadThem) {
  for (const char* type : {"langevin", "v-rescale", "nose-hoover", "brownian", "dpd"}) {
    RestrainedLiquid liquid;
    const bool is_brownian = std::string(type) == "brownian";
    auto& dynamics = std::get<Dynamics>(liquid.stage.method);
    dynamics.thermostat = {
        type, 1, is_brownian ? 0.002 : 0.2, {}, {{"friction", 2}, {"cutoff", 1.5}}};
    dynamics.barostat = md::Barostat{1, 0.5, 0.01};
    const auto changed = liquid.sample.context(device()),
               unchanged = liquid.sample.context(device());
    changed->begin(liquid.stage, 0);
    changed->advance(13);
    Archive archive;
    changed->save(archive);
    unchanged->restore(archive, liquid.stage, 0);

    changed->set_seed(9);
    changed->set_parameter("temperature", dynamics.thermostat->temperature = 1.5);
    changed->set_parameter("restraints.0.k", liquid.stage.restraints[0].k = 30);
    changed->set_parameter("collective_restraints.0.k",
                           liquid.stage.collective_restraints[0].k = 5);
    changed->set_parameter("collective_restraints.0.target",
                           liquid.stage.collective_restraints[0].target = 2);
    const auto stated = liquid.sample.context(device(), Precision::mixed, 9);
    stated->restore(archive, liquid.stage, 0);
    for (md::Context* context : {changed.get(), unchanged.get(), stated.get()})
      context->advance(30);
    EXPECT_TRUE(changed->frame().velocities == stated->frame().velocities) << type;
    EXPECT_FALSE(changed->frame().velocities == unchanged->frame().velocities) << type;
  }
}

TEST_P(Contexts, GiveEnergiesAtOtherParametersAndLeaveTheTrajectory) {
  const RestrainedLiquid liquid;
  const auto probed = liquid.sample.context(device()), plain = liquid.sample.context(device());
  probed->begin(liquid.stage, 0);
  plain->begin(liquid.stage, 0);
  plain->advance(45);
  for (const int steps : {5, 15, 25}) {
    probed->advance(steps);
    const md::Energies present = probed->energies();
    // Such forces would overflow their fixed-point range.
    const md::Energies stiffer =
        probed->energies({{"restraints.0.k", 10e6}, {"collective_restraints.0.k", 20e6}});
    EXPECT_NEAR(stiffer.terms.at("restraint") / present.terms.at("restraint"), 1e6, 1e-3);
    EXPECT_EQ(stiffer.terms.at("lj"), present.terms.at("lj"));
    EXPECT_EQ(probed->energies().terms, present.terms);
  }
  EXPECT_TRUE(probed->frame().velocities == plain->frame().velocities);
}

TEST_P(Contexts, KeepOnlyTheParametersOfCustomForcesForTheNextStage) {
  RestrainedLiquid liquid;
  liquid.sample.forces.custom_forces = {springs(1)};
  auto& dynamics = std::get<Dynamics>(liquid.stage.method);
  dynamics.thermostat->final_temperature = 2;
  dynamics.steps = 10;
  const auto context = liquid.sample.context(device());
  context->set_parameter("spring_k", 2);
  context->begin(liquid.stage, 0);
  context->advance(5);
  EXPECT_DOUBLE_EQ(context->parameter("temperature"), 1.5);
  context->set_parameter("temperature", 3);
  context->advance(1);
  EXPECT_EQ(context->parameter("temperature"), 3);
  context->begin(liquid.stage, 1);
  EXPECT_EQ(context->parameter("temperature"), 1);
  EXPECT_EQ(context->parameter("spring_k"), 2);
}

TEST_P(Contexts, ShowTheirArraysOnTheDevice) {
  const RestrainedLiquid liquid;
  const auto context = liquid.sample.context(device());
  context->begin(liquid.stage, 0);
  context->advance(30);
  const Frame frame = context->frame();
  const md::StateView view = context->view();
  const auto read = [&]<class T>(T& to, const void* from) {
    context->stream().copy(&to, from, sizeof to);
    context->stream().synchronize();
    return to;
  };
  ASSERT_EQ(view.atom_count, std::ssize(frame.positions));
  Box box;
  EXPECT_EQ(read(box, view.box), frame.box);
  for (const int atom : {0, 17, view.atom_count - 1}) {
    int slot = 0;
    Vec3d vector{};
    read(slot, view.slot_of + atom);
    EXPECT_EQ(read(vector, view.positions + md::StateView::stride * slot), frame.positions[atom]);
    EXPECT_EQ(read(vector, view.velocities + md::StateView::stride * slot), frame.velocities[atom]);
  }
}

TEST_P(Contexts, RefuseBadArgumentsAndStayAsTheyWere) {
  const Sample sample = solution(5, Cell::cubic, true);
  const auto context = sample.context(device());
  context->begin({Dynamics{0.001, 300, Thermostat{"nose-hoover", 300, 1}}}, 0);
  const Frame before = context->frame();
  const auto expect_refusal = [](const std::function<void()>& call, const char* cause) {
    EXPECT_THAT(call, ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  std::vector<Vec3d> vectors = before.positions;
  vectors[4].y = std::numeric_limits<double>::quiet_NaN();
  expect_refusal([&] { context->set_positions(vectors); }, "atom 5 ");
  vectors.resize(3);
  expect_refusal([&] { context->set_velocities(vectors); }, "there are 3 velocities for");
  expect_refusal([&] { context->set_box(Box{}); }, "this system needs 1.4 nm");
  expect_refusal([&] { context->set_box({{2, 1, 0}, {0, 2, 0}, {0, 0, 2}}); }, "along x");
  expect_refusal([&] { context->set_box(Box{}.scaled(1e5)); }, "PME grid");
  expect_refusal([&] { context->set_parameter("lambda", 1); }, "there are: temperature");
  expect_refusal([&] { context->energies({{"lambda", 1}}); }, "no parameter 'lambda'");
  expect_refusal([&] { context->set_parameter("temperature", 0); }, "above zero");
  expect_refusal(
      [&] {
        context->begin({Dynamics{0.001, 300, Thermostat{"ice", 300, 1}}}, 1);
      },
      "no thermostat of the type 'ice'");
  EXPECT_TRUE(context->frame().velocities == before.velocities);
  EXPECT_EQ(context->box(), before.box);
  EXPECT_EQ(context->parameter("temperature"), 300);
}

TEST_P(Contexts, AreMinimisedToAMeasuredGoalAndThenToATighterOne) {
  const Sample perfect = crystal(3, 1.05), sample = shaken(perfect, 0.02);
  const auto context = sample.context(device(), Precision::double_);
  context->begin({md::Minimization{}}, 0);
  EXPECT_LT(md::minimize(*context, 3000), 3000);
  ASSERT_TRUE(context->converged());
  const double goal = context->parameter("max_force");
  EXPECT_NEAR(std::log2(goal / md::suitable_max_force(*context)), 0, 1);
  EXPECT_LE(context->observe().max_force, goal);
  EXPECT_NEAR(context->energies().total,
              perfect.context(device(), Precision::double_)->energies().total, 1e-4);

  context->set_parameter("max_force", goal / 100);
  EXPECT_GT(context->advance(3000), 0);
  EXPECT_LE(context->observe().max_force, goal / 100);
}

}  // namespace
}  // namespace roil::testing
