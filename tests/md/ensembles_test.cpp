#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

#include "md/systems.hpp"
#include "support/backends.hpp"

namespace roil::testing {
namespace {

using md::Dynamics, md::Observables, md::Thermostat;

ROIL_TEST_ON_EACH_BACKEND(Ensembles);

struct Moments {
  double mean, deviation;
};

template <class Pick>
Moments sample_moments(md::Context& context, int samples, int stride, Pick pick) {
  std::vector<double> values;
  for (int k = 0; k < samples; ++k) {
    context.advance(stride);
    values.push_back(pick(context.observe()));
  }
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / samples;
  double variance = 0;
  for (const double value : values) variance += (value - mean) * (value - mean) / samples;
  return {mean, std::sqrt(variance)};
}

double total_energy(const Observables& found) {
  return potential_energy(found) + found.kinetic_energy;
}

TEST_P(Ensembles, EnergyErrorFallsWithTheSquareOfTheStep) {
  Sample sample = solution(5, Cell::triclinic, true);
  sample.forces = {0.7, md::LjModifier::force_switch, 0.5, true, 0.01};
  const auto deviation = [&](double timestep, int stride) {
    const auto context = sample.context(device(), md::Precision::double_);
    minimize(*context);
    context->begin({Dynamics{timestep, 300}}, 1);
    return sample_moments(*context, 30, stride, total_energy).deviation;
  };
  const double coarse = deviation(0.001, 4), fine = deviation(0.0005, 8);
  EXPECT_NEAR(coarse / fine, 4, 0.5);
  EXPECT_LT(coarse, 2);  // Of a kinetic energy of 900.
}

TEST_P(Ensembles, AMeltKeepsItsEnergyAndMomentum) {
  Sample sample = crystal(5, 0.8442);
  const auto context = sample.context(device());
  context->begin({Dynamics{.timestep = 0.005, .initial_temperature = 1.44}}, 0);
  EXPECT_NEAR(context->observe().temperature, 1.44, 1e-6);
  context->advance(200);
  const double before = sample_moments(*context, 20, 10, total_energy).mean;
  context->advance(1550);
  EXPECT_NEAR(sample_moments(*context, 20, 10, total_energy).mean / 500, before / 500, 5e-4);
  const std::vector<Vec3d> velocities = context->capture(true)().velocities;
  EXPECT_LT(norm(std::accumulate(velocities.begin(), velocities.end(), Vec3d{})), 1e-3);
}

TEST_P(Ensembles, ANewTimeStepKeepsTheEnergy) {
  const Sample sample = crystal(4, 0.8442);
  const auto context = sample.context(device(), md::Precision::double_);
  context->begin({Dynamics{0.005, 1.44}}, 0);
  context->advance(5);  // The crystal is losing kinetic energy fast, which a wrong lag would show.
  const Observables before = context->observe();
  context->begin({Dynamics{0.001}}, 1);
  EXPECT_NEAR(context->observe().kinetic_energy, before.kinetic_energy, 0.1);
  context->advance(3);
  EXPECT_LT(context->observe().kinetic_energy, before.kinetic_energy - 1);
}

TEST_P(Ensembles, ThermostatsGiveTheCanonicalKineticEnergy) {
  // Molecules far apart and without forces between them: quick, yet with every shape of group.
  Sample sample = solution(4, Cell::none, true);
  for (Atom& atom : sample.topology.atoms) atom.charge = 0;
  std::ranges::fill(sample.topology.lennard_jones, LennardJones{});
  sample.frame.box = Box{}.scaled(5);
  sample.forces.cutoff = 0.3;
  for (const std::string type : {"langevin", "v-rescale", "nose-hoover"}) {
    const auto context = sample.context(device());
    context->begin(
        {Dynamics{0.001, 100, Thermostat{type, 300, type == "nose-hoover" ? 0.04 : 0.01}}}, 0);
    context->advance(1000);
    const int samples = 600, freedom = context->observe().degrees_of_freedom;
    const Moments found =
        sample_moments(*context, samples, 20, [](const Observables& o) { return o.temperature; });
    const double deviation = 300 * std::sqrt(2.0 / freedom);
    EXPECT_NEAR(found.mean, 300, 5 * deviation / std::sqrt(samples));
    EXPECT_NEAR(found.deviation, deviation, 5 * deviation / std::sqrt(2 * samples));
  }
}

TEST_P(Ensembles, TheBarostatGivesAnIdealGasItsVolumeDistribution) {
  // The volume follows V^N exp(-P V / kT): a gamma distribution.
  const int atoms = 60, samples = 500;
  const double pressure = 0.1;
  const Sample sample = ideal_gas(atoms, 2 * pressure);
  const Thermostat bath{"langevin", 1, 0.02};
  for (const std::array<int, 3> groups : {std::array{0, 0, 0},
                                          {0, 0, md::BoxPressure::fixed},
                                          {md::BoxPressure::fixed, 1, md::BoxPressure::fixed}}) {
    const auto context = sample.context(device());
    const double tau =
        0.05 * static_cast<double>(3 - std::ranges::count(groups, md::BoxPressure::fixed));
    const md::Barostat barostat{{groups, {pressure, pressure, pressure}}, tau, 1 / pressure};
    context->begin({Dynamics{0.01, 1, bath, barostat}}, 0);
    context->advance(500);
    const Moments found =
        sample_moments(*context, samples, 40, [](const Observables& o) { return o.volume; });
    const double deviation = std::sqrt(atoms + 1) / pressure;
    EXPECT_NEAR(found.mean, (atoms + 1) / pressure, 5 * deviation / std::sqrt(samples));
    EXPECT_NEAR(found.deviation, deviation, 6 * deviation / std::sqrt(2 * samples));
    const Box box = *context->capture(false)().box;
    EXPECT_EQ(box.c.z == sample.frame.box->c.z, groups[2] == md::BoxPressure::fixed);
  }
}

TEST_P(Ensembles, ATemperatureRampIsFollowed) {
  const Sample sample = ideal_gas(2000, 0.5);
  for (const std::string type : {"langevin", "v-rescale"}) {
    const auto context = sample.context(device());
    context->begin({Dynamics{.timestep = 0.01,
                             .initial_temperature = 1,
                             .thermostat = Thermostat{type, 1, 0.02, 3},
                             .steps = 200}},
                   0);
    for (const double expected : {2.0, 3.0, 3.0}) {
      context->advance(100);
      EXPECT_NEAR(context->observe().temperature, expected, 0.08 * expected);
    }
  }
}

TEST_P(Ensembles, BrownianAtomsDiffuseAtEinsteinsRate) {
  const Sample sample = ideal_gas(3000, 0.5);
  const auto context = sample.context(device());
  context->begin({Dynamics{0.01, 2, Thermostat{"brownian", 2, 0.1}}}, 0);
  context->advance(200);
  const std::vector<Vec3d> r = context->capture(false)().positions;
  double squares = 0;
  for (int k = 0; k < 3000; ++k) squares += norm_squared(r[k] - sample.frame.positions[k]) / 3000;
  EXPECT_NEAR(squares, 6 * 2 * 0.1 * 2, 0.15);
}

md::PairTerm soft_repulsion(double strength) {
  return {{0, 0}, 1, false, [=](double r) {
            return md::CurvePoint{strength / 2 * (1 - r) * (1 - r), strength * (1 - r)};
          }};
}

TEST_P(Ensembles, ADissipativeFluidHasGrootAndWarrensPressureAndKeepsItsMomentum) {
  Sample sample = ideal_gas(648, 3);
  sample.forces.pairs = {soft_repulsion(25)};
  const auto context = sample.context(device());
  const Thermostat dpd{
      .type = "dpd", .temperature = 1, .options = {{"friction", 4.5}, {"cutoff", 1}}};
  context->begin({Dynamics{0.02, 1, dpd, {}, false}}, 0);
  const auto momentum = [&] {
    const std::vector<Vec3d> velocities = context->capture(true)().velocities;
    return std::accumulate(velocities.begin(), velocities.end(), Vec3d{});
  };
  const Vec3d before = momentum();
  context->advance(500);
  EXPECT_NEAR(
      sample_moments(*context, 50, 30, [](const Observables& o) { return o.temperature; }).mean, 1,
      0.025);
  EXPECT_NEAR(
      sample_moments(*context, 50, 10, [](const Observables& o) { return o.pressure; }).mean, 23.65,
      0.15);
  EXPECT_LT(norm(momentum() - before), 0.01);
}

TEST_P(Ensembles, ARampedSoftStagePushesOverlapsApart) {
  Sample sample = ideal_gas(400, 0.7);
  sample.topology.lennard_jones = {{4, 4}};
  sample.forces.cutoff = std::pow(2, 1.0 / 6);
  const Thermostat bath{"langevin", 1, 0.2};
  const Dynamics push{
      .timestep = 0.005, .thermostat = bath, .max_move = 0.05, .steps = 400, .pair_scale = {0, 1}};
  const auto context = sample.context(device());
  context->begin({.method = push, .pairs = {soft_repulsion(1000)}}, 0);
  EXPECT_EQ(context->observe().energy[md::term::lj], 0);
  context->advance(400);
  context->begin({Dynamics{0.005, 1, bath}}, 1);
  context->advance(200);
  EXPECT_NEAR(context->observe().temperature, 1, 0.2);
}

TEST_P(Ensembles, ThePressureOfRigidMoleculesIsTheSlopeOfTheEnergy) {
  Sample sample = solution(5, Cell::cubic, true);
  sample.forces = {0.7, md::LjModifier::force_switch, 0.5, false, 1e-4};
  const auto observe = [&](double scale) {
    Sample copy = sample;
    for (Vec3d& r : copy.frame.positions) r *= scale;
    for (const ConstraintGroup& group : sample.topology.constraints) {
      Vec3d moment{};
      double mass = 0;
      for (int k = 0; k < group.size; ++k) {
        const int atom = group.atoms[k];
        moment += sample.frame.positions[atom] * sample.topology.atoms[atom].mass;
        mass += sample.topology.atoms[atom].mass;
      }
      for (int k = 0; k < group.size; ++k) {
        const int atom = group.atoms[k];
        copy.frame.positions[atom] = sample.frame.positions[atom] + moment * ((scale - 1) / mass);
      }
    }
    copy.frame.box = sample.frame.box->scaled(scale);
    return copy.context(device(), md::Precision::double_)->observe();
  };
  const Observables small = observe(1 - 1e-6), large = observe(1 + 1e-6);
  const double slope =
      (potential_energy(small) - potential_energy(large)) / (large.volume - small.volume);
  EXPECT_NEAR(observe(1).pressure, slope, 1e-4 * std::abs(slope));
}

TEST_P(Ensembles, RestrainedAtomsShareTheirEnergyEquallyAndFollowTheBox) {
  const int atoms = 200;
  const Sample sample = ideal_gas(2 * atoms, 0.4);
  md::Restraint restraint{std::vector<int>(atoms), 100};
  std::iota(restraint.atoms.begin(), restraint.atoms.end(), 0);
  const auto context = sample.context(device());
  const Thermostat bath{"langevin", 1, 0.1};
  context->begin({Dynamics{0.02, 1, bath, md::Barostat{0.1, 4, 10}}, {restraint}}, 0);
  context->advance(1500);
  const Moments energy = sample_moments(
      *context, 100, 20, [](const Observables& o) { return o.energy[md::term::restraint]; });
  EXPECT_NEAR(energy.mean, 1.5 * atoms, 10);

  // Only the free atoms press on the walls, so the box doubles.
  const Frame frame = context->capture(false)();
  const double scale = frame.box->a.x / sample.frame.box->a.x;
  EXPECT_NEAR(scale * scale * scale, 2, 0.6);
  for (int atom = 0; atom < atoms; ++atom) {
    EXPECT_LT(norm(frame.positions[atom] - sample.frame.positions[atom] * scale), 0.6);
  }
}

}  // namespace
}  // namespace roil::testing
