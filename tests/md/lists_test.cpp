// The force error from missed pairs, on the last step before the pair list is rebuilt.

#include <algorithm>
#include <iostream>

#include "md/direct_sums.hpp"
#include "support/backends.hpp"

namespace roil::testing {
namespace {

using md::Dynamics, md::Thermostat;

ROIL_TEST_ON_EACH_BACKEND(VerletBuffer);

constexpr double limit = 1e-4;

/// The forces of the present state from new lists, under the same mesh. The tests of the forces
/// show that new lists hold all pairs.
std::vector<Vec3d> forces_from_new_lists(md::Context& context, const Sample& sample,
                                         const md::Stage& stage, Device& device) {
  Archive all, without_lists;
  context.save(all);
  for (const auto& [name, value] : all.entries()) {
    if (!name.starts_with("md/lists/")) without_lists.put(name, value);
  }
  const auto fresh = sample.context(device);
  fresh->restore(without_lists, stage, 1);
  return fresh->forces();
}

/// The worst relative error of a run, on steps that are the last before a rebuild.
double run_and_compare(md::Context& context, Sample sample, const md::Stage& stage, Device& device,
                       int steps) {
  const bool charged = sample.topology.atoms.front().charge != 0;

  context.begin(stage, 1);
  double squares = 0, worst = 0;
  int checks = 0;
  for (int step = 0; step < steps; ++checks) {
    step += static_cast<int>(context.advance(steps / 40));
    const int interval = context.plan().rebuild_interval;
    step += static_cast<int>(context.advance(interval - 1 - step % interval));
    if (!charged) sample.frame = context.capture(false)();
    const double error = relative_error(
        context.forces(), charged ? forces_from_new_lists(context, sample, stage, device)
                                  : direct_sums(sample).forces);
    squares += error * error;
    worst = std::max(worst, error);
  }
  std::cout << "RMS error " << std::sqrt(squares / checks) << ", worst " << worst << " in "
            << checks << " checks\n";
  return worst;
}

/// A GPU has time for a long run.
int run_length(const Device& device) { return device.is_gpu() ? 20000 : 400; }

TEST_P(VerletBuffer, SufficesForWaterAndForADroplet) {
  Sample water = solution(device().is_gpu() ? 12 : 7, Cell::cubic, true);
  water.forces.cutoff = 0.9;
  Sample droplet = water;

  droplet.frame = solution(device().is_gpu() ? 12 : 7, Cell::none, true).frame;
  droplet.frame.box = water.frame.box->scaled(2.5);
  for (const Sample& sample : {water, droplet}) {
    const auto context = sample.context(device());
    minimize(*context);
    const md::Stage stage{Dynamics{0.002, 300, Thermostat{"v-rescale", 300, 0.2}}};
    EXPECT_LT(run_and_compare(*context, sample, stage, device(), run_length(device())), limit);
  }
}

TEST_P(VerletBuffer, SufficesForAMelt) {
  const Sample sample = crystal(7, 0.8442);
  const md::Stage stage{Dynamics{0.005, 1.44}};
  EXPECT_LT(
      run_and_compare(*sample.context(device()), sample, stage, device(), run_length(device())),
      limit);
}

TEST_P(VerletBuffer, SufficesForABoxThatShrinksByAThird) {
  const Sample sample = crystal(6, 0.25);
  const auto context = sample.context(device(), md::Precision::double_);
  const int steps = 2 * run_length(device());
  const Thermostat bath{"langevin", 1.5, 0.1};
  const md::Stage stage{Dynamics{0.003, 1.5, bath, md::Barostat{6, 0.1, 15.0 / steps}}};
  EXPECT_LT(run_and_compare(*context, sample, stage, device(), steps), limit);
  EXPECT_LT(context->capture(false)().box->a.x, sample.frame.box->a.x * 2 / 3);
}

TEST_P(VerletBuffer, SufficesForAColdCrystalWithOneVeryFastAtom) {
  Sample sample = crystal(6, 1.05);
  sample.frame.velocities.resize(sample.frame.positions.size());
  sample.frame.velocities[17] = {30, 11, 4};
  sample.topology.atoms[17].mass = 10;
  const md::Stage stage{Dynamics{.timestep = 0.0005, .remove_com_motion = false}};
  const auto context = sample.context(device(), md::Precision::double_);
  EXPECT_LT(run_and_compare(*context, sample, stage, device(), run_length(device())), limit);
}

}  // namespace
}  // namespace roil::testing
