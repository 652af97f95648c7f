#include "md/gradients.hpp"

#include <random>

#include <gtest/gtest.h>

namespace roil::testing {
namespace {

using md::Precision;

/// Evaluates a sample at other positions, through a checkpoint so that restraints keep their
/// anchors.
class Probe {
 public:
  Probe(const Sample& sample, Device& device, Precision precision,
        const std::optional<md::Stage>& stage)
      : sample_(sample), device_(device), precision_(precision), stage_(stage) {
    if (!stage) return;
    const auto context = sample.context(device, precision);
    context->begin(*stage, 0);
    context->save(start_);
  }

  std::unique_ptr<md::Context> at(const Frame& frame) const {
    auto context =
        md::Context::create(device_, sample_.topology, frame, sample_.forces, precision_, 1);
    if (!stage_) return context;
    context->begin(*stage_, 0);
    Archive archive;
    context->save(archive);
    for (const char* name : {"md/anchors/atoms", "md/anchors/groups"})
      archive.put(name, start_.get<Archive::Reals>(name));
    context->restore(archive, *stage_, 0);
    return context;
  }

  double energy(const Frame& frame) const { return potential_energy(at(frame)->observe()); }

 private:
  const Sample& sample_;
  Device& device_;
  Precision precision_;
  const std::optional<md::Stage>& stage_;
  Archive start_;
};

void expect_gradient(const Probe& probe, const Frame& frame) {
  const std::vector<Vec3d> forces = probe.at(frame)->forces();
  std::mt19937 random(1);
  std::normal_distribution<double> normal(0, 1e-7);
  Frame ahead = frame, behind = frame;
  double work = 0, squares = 0;
  for (std::size_t k = 0; k < forces.size(); ++k) {
    const Vec3d move{normal(random), normal(random), normal(random)};
    ahead.positions[k] += move;
    behind.positions[k] -= move;
    work += 2 * dot(forces[k], move);
    squares += norm_squared(forces[k]) * 4e-14;
  }
  ASSERT_GT(squares, 0);
  EXPECT_NEAR(probe.energy(behind) - probe.energy(ahead), work, 2e-6 * std::sqrt(squares));
}

void expect_virial(const Probe& probe, const Frame& frame) {
  const md::Observables found = probe.at(frame)->observe();
  double largest = 0;
  for (const double component : found.virial_pressure)
    largest = std::max(largest, std::abs(component));
  const std::array<std::array<int, 2>, 6> axes = {{{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}}};
  for (int component = 0; component < 6; ++component) {
    const auto strained = [&](double strain) {
      Frame copy = frame;
      const auto apply = [&](Vec3d& r) { r[axes[component][0]] += strain * r[axes[component][1]]; };
      for (Vec3d& r : copy.positions) apply(r);
      for (Vec3d* edge : {&copy.box->a, &copy.box->b, &copy.box->c}) apply(*edge);
      return probe.energy(copy);
    };
    const double measured = (strained(-1e-7) - strained(1e-7)) / 2e-7 / found.volume;
    EXPECT_NEAR(found.virial_pressure[component], measured, 1e-5 * largest)
        << "component " << component;
  }
}

}  // namespace

Sample shaken(Sample sample, double deviation) {
  std::mt19937 random(2);
  std::normal_distribution<double> normal(0, deviation);
  for (Vec3d& r : sample.frame.positions) r += {normal(random), normal(random), normal(random)};
  return sample;
}

void expect_consistent(const Sample& sample, Device& device,
                       const std::optional<md::Stage>& stage) {
  const Frame frame = stage ? shaken(sample, 0.01).frame : sample.frame;
  const Probe probe(sample, device, Precision::double_, stage);
  expect_gradient(probe, frame);
  if (frame.box) expect_virial(probe, frame);

  Device cpu = Device::cpu();
  const auto exact = Probe(sample, cpu, Precision::double_, stage).at(frame);
  EXPECT_LT(relative_error(probe.at(frame)->forces(), exact->forces()), 1e-11);
  const auto mixed = Probe(sample, device, Precision::mixed, stage).at(frame);
  EXPECT_LT(relative_error(mixed->forces(), exact->forces()), 1e-4);
}

}  // namespace roil::testing
