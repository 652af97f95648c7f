#include <gmock/gmock.h>

#include "md/direct_sums.hpp"
#include "md/gradients.hpp"
#include "md/materials.hpp"
#include "support/backends.hpp"

namespace roil::testing {
namespace {

using md::Dynamics, md::Precision, md::Thermostat;
using ::testing::AllOf, ::testing::HasSubstr, ::testing::ThrowsMessage;

ROIL_TEST_ON_EACH_BACKEND(Stepping);

const md::Stage coupled{
    Dynamics{0.002, 300, Thermostat{"langevin", 300, 1}, md::Barostat{0.06, 1, 7e-4}},
    {{{0, 1, 2}, 1000}}};

/// The CPU repeats each bit. The GPU adds forces in any order, which rounds differently.
void expect_same_frame(md::Context& one, md::Context& other, const Device& device) {
  const Frame a = one.capture(true)(), b = other.capture(true)();
  const double tolerance = device.is_gpu() ? 1e-7 : 0;
  EXPECT_LE(relative_error(a.positions, b.positions), tolerance);
  if (a.velocities != b.velocities) {
    EXPECT_LT(relative_error(a.velocities, b.velocities), 100 * tolerance);
  }
  EXPECT_NEAR(a.box->volume(), b.box->volume(), tolerance);
}

Precision repeatable_precision(const Device& device) {
  return device.is_gpu() ? Precision::double_ : Precision::mixed;
}

TEST_P(Stepping, IsTheSameHoweverItIsSplitOrWatched) {
  const Sample sample = solution(6, Cell::triclinic, true);
  const auto whole = sample.context(device(), repeatable_precision(device()));
  const auto watched = sample.context(device(), repeatable_precision(device()));
  whole->begin(coupled, 0);
  watched->begin(coupled, 0);
  EXPECT_EQ(whole->advance(130), 130);
  for (const int steps : {1, 9, 10, 7, 53, 50}) {
    watched->advance(steps);
    watched->observe();
    watched->capture(true);
  }
  expect_same_frame(*whole, *watched, device());
}

TEST_P(Stepping, ResumesExactlyFromAnyStep) {
  const Sample sample = solution(6, Cell::triclinic, true);
  for (const md::Stage& stage : {coupled, md::Stage{md::Minimization{1}}}) {
    const auto whole = sample.context(device(), repeatable_precision(device()));
    whole->begin(stage, 2);
    Archive archive;
    whole->save(archive);
    for (const int steps : {3, 17, 5, 42}) {
      const auto resumed = sample.context(device(), repeatable_precision(device()));
      resumed->restore(archive, stage, 2);
      resumed->advance(steps);
      whole->advance(steps);
      expect_same_frame(*whole, *resumed, device());
      archive = {};
      resumed->save(archive);
    }
  }
}

TEST_P(Stepping, WhenReproducibleGivesTheSameBitsAlsoAcrossAResume) {
  Sample water = solution(GetParam() == "gpu" ? 14 : 6, Cell::triclinic, true),
         silicon = shaken(tersoff_silicon(3, false), 0.1);
  // A clash overflows the first range of the forces.
  std::vector<Vec3d>& r = water.frame.positions;
  const Vec3d closer = (r[1] - r[4]) * 0.5;
  for (int k = 0; k < 3; ++k) r[4 + k] += closer;
  const md::Stage chain{
      Dynamics{0.01, 0.1, Thermostat{"nose-hoover", 0.1, 1}, md::Barostat{0, 5, 1}}};
  for (auto [sample, stage] : {std::pair{water, coupled}, {silicon, chain}}) {
    const std::vector<Vec3d> floating = sample.context(device())->forces();
    sample.forces.reproducible = true;
    EXPECT_LT(relative_error(sample.context(device())->forces(), floating), 1e-4);

    const auto whole = sample.context(device()), first = sample.context(device()),
               second = sample.context(device());
    for (md::Context* context : {whole.get(), first.get()}) {
      context->begin({md::Minimization{0}}, 0);
      context->advance(100);
      context->begin(stage, 1);
    }
    whole->advance(150);
    first->advance(73);
    Archive archive;
    first->save(archive);
    second->restore(archive, stage, 1);
    second->advance(77);
    EXPECT_TRUE(whole->capture(true)().velocities == second->capture(true)().velocities);
    EXPECT_EQ(whole->observe().energy, second->observe().energy);
    EXPECT_EQ(whole->observe().pressure_tensor, second->observe().pressure_tensor);
  }
}

TEST_P(Stepping, ResumesOnAnotherDeviceAndInAnotherPrecision) {
  const Sample sample = solution(6, Cell::cubic, true);
  Device cpu = Device::cpu();
  const auto first = sample.context(device()), second = sample.context(cpu, Precision::double_);
  first->begin(coupled, 0);
  first->advance(33);
  Archive archive;
  first->save(archive);
  second->restore(archive, coupled, 0);
  first->advance(20);
  second->advance(20);
  EXPECT_LT(relative_error(first->capture(true)().velocities, second->capture(true)().velocities),
            2e-3);
}

TEST_P(Stepping, DependsOnTheSeed) {
  const Sample sample = crystal(4, 0.8);
  const auto velocities = [&](std::uint64_t seed) {
    const auto context = sample.context(device(), Precision::mixed, seed);
    context->begin({Dynamics{0.005, 1}}, 0);
    return context->capture(true)().velocities;
  };
  EXPECT_LT(relative_error(velocities(5), velocities(5)), 1e-6);
  EXPECT_GT(relative_error(velocities(5), velocities(6)), 1);
}

TEST_P(Stepping, AllocatesNothingOnceSteady) {
  const Sample sample = crystal(6, 0.8);
  const auto context = sample.context(device());
  context->begin({Dynamics{0.005, 1, Thermostat{"v-rescale", 1, 0.5}}}, 0);
  const auto run = [&] {
    context->advance(210);
    context->observe();
    context->capture(true)();
    return device().memory().allocations + device().pinned_memory().allocations;
  };
  const std::size_t warm = run();
  EXPECT_EQ(run(), warm);
}

TEST_P(Stepping, GrowsItsListsWhenAtomsCrowdTogether) {
  // Restraints pull a thin gas of soft atoms into one spot.
  Sample sample = ideal_gas(600, 0.05);
  sample.topology.lennard_jones = {{0, 1e-30}};
  sample.forces.cutoff = 2;
  const auto context = sample.context(device(), Precision::double_);
  md::Stage stage{Dynamics{0.01, 0, Thermostat{"langevin", 0, 0.5}}, {{{}, 0.8}}};
  for (int atom = 0; atom < 600; ++atom) stage.restraints[0].atoms.push_back(atom);
  context->begin(stage, 0);
  Archive archive;
  context->save(archive);
  auto references = archive.get<Archive::Reals>("md/anchors/atoms");
  for (double& value : references) value *= 0.1;
  archive.put("md/anchors/atoms", references);
  context->restore(archive, stage, 0);

  const std::size_t bytes = device().memory().bytes;
  context->advance(700);
  EXPECT_GT(device().memory().bytes, bytes);
  sample.frame = context->capture(false)();
  sample.forces.lj_modifier = md::LjModifier::none;
  const double expected = direct_sums(sample).lj;
  EXPECT_NEAR(context->observe().energy[md::term::lj], expected, 1e-6 * expected);
}

TEST_P(Stepping, NamesTheAtomsWhenARunBlowsUp) {
  Sample sample = crystal(4, 0.8);
  sample.frame.positions[9] = sample.frame.positions[4] + Vec3d{0.3, 0, 0};
  const auto context = sample.context(device());
  context->begin({Dynamics{0.005}}, 0);
  EXPECT_THAT([&] { context->advance(100); },
              ThrowsMessage<InstabilityError>(
                  AllOf(HasSubstr("step 1 "), HasSubstr("atom 5 "), HasSubstr("atom 10 "))));
}

TEST_P(Stepping, StopsBeforeTheBoxIsTooSmallForTheCutoff) {
  Sample sample = ideal_gas(20, 0.1);
  sample.forces.cutoff = 2;
  sample.topology.exclusions = {{0, 1}};
  const auto context = sample.context(device());
  const Thermostat bath{"langevin", 1, 0.1};
  context->begin({Dynamics{0.002, 1, bath, md::Barostat{50, 0.2, 0.5}}}, 0);
  EXPECT_THAT(
      [&] { context->advance(5000); },
      ThrowsMessage<InstabilityError>(HasSubstr("thinner than 4, which is twice the cutoff")));
}

TEST_P(Stepping, TheMinimiserSurvivesClashes) {
  for (const bool rigid : {true, false}) {
    Sample sample = solution(6, Cell::cubic, rigid);
    // One water lies exactly on another, and a third all but on a fourth.
    std::vector<Vec3d>& r = sample.frame.positions;
    const Vec3d exactly = r[1] - r[4], nearly = r[7] - r[10] + Vec3d{0.02, 0, 0};
    for (int k = 0; k < 3; ++k) r[4 + k] += exactly, r[10 + k] += nearly;
    const auto context = sample.context(device());
    context->begin({md::Minimization{200}}, 0);
    EXPECT_LT(context->advance(3000), 3000);
    EXPECT_TRUE(context->converged());
    const md::Observables found = context->observe();
    EXPECT_LT(found.max_force, 201);
    EXPECT_LT(potential_energy(found), -30 * 216);
    EXPECT_EQ(found.kinetic_energy, 0);

    context->begin({Dynamics{rigid ? 0.002 : 0.0005, 300}}, 1);
    context->advance(50);
    EXPECT_LT(context->observe().temperature, 400);
  }
}

}  // namespace
}  // namespace roil::testing
