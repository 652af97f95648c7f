#include "roil/model/molecules/constraints/networks.hpp"

#include <cmath>
#include <random>

#include "md/systems.hpp"
#include "support/backends.hpp"
#include "support/monatomic.hpp"

namespace roil::testing {
namespace {

ROIL_TEST_ON_EACH_BACKEND(Networks);

/// One molecule in vacuum: a zigzag chain with two light atoms on each link, of which every tenth
/// pair closes a ring of three constraints. Only its angles have an energy. It starts some way off
/// its lengths.
Sample constrained_comb(int links) {
  Sample sample{monatomic_topology(3 * links, {"A", 12}, {})};
  Topology& topology = sample.topology;
  std::vector<Vec3d>& r = sample.frame.positions;
  const auto hold = [&](int a, int b) {
    topology.coupled_constraints.push_back({{a, b}, norm(r[a] - r[b])});
  };
  const auto bend = [&](int a, int b, int c) {
    const Vec3d u = r[a] - r[b], v = r[c] - r[b];
    topology.bonded.add(HarmonicAngle{{a, b, c}, 300, std::acos(dot(u, v) / norm(u) / norm(v))});
  };
  for (int link = 0; link < links; ++link) {
    const int atom = 3 * link;
    const double side = link % 2 == 0 ? 1 : -1;
    r.push_back({0.125 * link, 0.044 * side, 0});
    for (const double z : {-0.089, 0.089}) r.push_back(r[atom] + Vec3d{0, 0.063 * side, z});
    for (const int light : {atom + 1, atom + 2}) {
      topology.atoms[light].mass = 2;
      hold(atom, light);
      if (link > 0) bend(atom - 3, atom, light);
    }
    link % 10 == 0 ? hold(atom + 1, atom + 2) : bend(atom + 1, atom, atom + 2);
    if (link > 0) hold(atom - 3, atom);
    if (link > 1) bend(atom - 6, atom - 3, atom);
  }
  std::mt19937 random(3);
  std::normal_distribution<double> normal(0, 0.005);
  for (Vec3d& position : r) position += {normal(random), normal(random), normal(random)};
  return sample;
}

TEST_P(Networks, FollowSettleAndShakeThroughEveryKindOfStage) {
  const Sample small = solution(6, Cell::triclinic, true);
  Sample coupled = small;
  coupled.topology.coupled_constraints = constrained_distances(small.topology);
  coupled.topology.constraints.clear();

  const md::Thermostat bath{"langevin", 300, 0.1};
  md::Dynamics driven{.timestep = 0.001};
  std::vector<int> all(small.topology.atoms.size());
  for (int atom = 0; atom < std::ssize(all); ++atom) all[atom] = atom;
  driven.reservoirs = {{all, {{{{0.0, 1.0}}}}, bath}, {all, {}, {{"v-rescale", 350, 0.02}}}};
  const md::Stage stages[] = {{md::Minimization{500}},
                              {md::Dynamics{0.002, 300, bath, md::Barostat{0.06, 0.2, 7e-4}}},
                              {.method = driven, .frozen = {4}}};
  const auto expected = small.context(device(), md::Precision::double_),
             found = coupled.context(device(), md::Precision::double_);
  int index = 0;
  for (const md::Stage& stage : stages) {
    for (md::Context* context : {expected.get(), found.get()}) {
      context->begin(stage, index);
      context->advance(20);
    }
    ++index;
    EXPECT_LT(relative_error(found->frame().positions, expected->frame().positions), 1e-6);
    const md::Observables a = expected->observe(), b = found->observe();
    EXPECT_EQ(b.degrees_of_freedom, a.degrees_of_freedom);
    EXPECT_NEAR(b.temperature, a.temperature, 0.02);
    EXPECT_NEAR(b.pressure, a.pressure, 0.02);
    for (std::size_t k = 0; k < a.reservoirs.size(); ++k)
      EXPECT_NEAR(b.reservoirs[k].temperature, a.reservoirs[k].temperature, 0.02);
  }
  EXPECT_LT(relative_error(found->velocities_on_step(), expected->velocities_on_step()), 1e-4);
}

TEST_P(Networks, OfAnySizeKeepTheirLengthsAndTheEnergy) {
  for (const int links : {4, 60, 500, 1000}) {
    const Sample sample = constrained_comb(links);
    const auto context = sample.context(device());
    context->begin({md::Dynamics{0.001, 300}}, 0);
    const auto energy = [&] {
      const md::Observables found = context->observe();
      return found.potential_energy() + found.kinetic_energy;
    };
    const double start = energy();
    context->advance(100);
    EXPECT_NEAR(energy(), start, 0.005 * start) << links;
    EXPECT_EQ(context->observe().degrees_of_freedom,
              9 * links - std::ssize(sample.topology.coupled_constraints) - 3);
    const std::vector<Vec3d> r = context->frame().positions;
    for (const auto& [atoms, length] : sample.topology.coupled_constraints)
      ASSERT_NEAR(norm(r[atoms[0]] - r[atoms[1]]), length, 1.01e-7 * length) << links;
  }
}

TEST_P(Networks, ReachTheTemperatureOfALangevinThermostat) {
  const Sample sample = constrained_comb(100);
  const auto context = sample.context(device());
  context->begin({md::Dynamics{0.002, 100, md::Thermostat{"langevin", 300, 0.02}}}, 0);
  context->advance(100);
  double sum = 0;
  for (int row = 0; row < 40; ++row) {
    context->advance(10);
    sum += context->observe().temperature;
  }
  EXPECT_NEAR(sum / 40, 300, 10);
}

TEST_P(Networks, WhoseLengthsCannotBeMetStopTheRun) {
  Sample sample = constrained_comb(4);
  sample.topology.coupled_constraints.push_back({{0, 9}, 1.0});
  EXPECT_THROW(sample.context(device())->begin({md::Dynamics{0.001}}, 0), InstabilityError);

  const Sample sound = constrained_comb(4);
  const auto context = sound.context(device());
  const auto overheat = [&] {
    context->begin({md::Dynamics{0.004, 3e5}}, 0);
    context->advance(50);
  };
  EXPECT_THROW(overheat(), InstabilityError);
}

}  // namespace
}  // namespace roil::testing
