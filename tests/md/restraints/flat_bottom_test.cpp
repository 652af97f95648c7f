#include <numbers>
#include <numeric>
#include <utility>

#include "md/gradients.hpp"
#include "support/backends.hpp"

namespace roil::testing {
namespace {

ROIL_TEST_ON_EACH_BACKEND(FlatBottoms);

TEST_P(FlatBottoms, OfEachShapeAreTheSlopesOfTheirEnergy) {
  const Sample sample = solution(5, Cell::triclinic, false);
  md::Stage stage{md::Dynamics{0.001}};
  int atom = 0;
  for (const Vec3d axes : {Vec3d{1, 1, 1}, Vec3d{1, 1, 0}, Vec3d{0, 0, 1}}) {
    for (const double radius : {0.2, -0.4}) {
      md::Restraint restraint{std::vector<int>(25), 1e4, md::Restraint::Reference::input, axes,
                              radius};
      std::iota(restraint.atoms.begin(), restraint.atoms.end(), std::exchange(atom, atom + 25));
      for (const int id : restraint.atoms)
        restraint.points.push_back(sample.frame.positions[id] +
                                   Vec3d{0.01, -0.008, 0.012} * (1.0 + id % 25));
      stage.restraints.push_back(restraint);
    }
  }
  const auto context = sample.context(device());
  context->begin(stage, 0);
  EXPECT_GT(context->energies().terms.at("restraint"), 1e4);
  expect_consistent(sample, device(), stage);
}

TEST_P(FlatBottoms, OnInternalCoordinatesAreTheSlopesOfTheirEnergy) {
  constexpr double pi = std::numbers::pi;
  const Sample sample = solution(5, Cell::triclinic, false);
  md::Stage stage{md::Dynamics{0.001}};
  // The wells move across the values, so that each of their five parts is met.
  for (int k = 0; k < 40; ++k) {
    const auto well = [&](std::vector<int> atoms, double middle, double width) {
      return md::InternalRestraint{
          std::move(atoms),
          {middle - 3 * width, middle - width, middle + width, middle + 4 * width},
          {3e3, 5e3}};
    };
    stage.internal_restraints.push_back(well({k, k + 4}, 0.02 * k, 0.04));
    stage.internal_restraints.push_back(well({k, k + 4, k + 5}, pi * k / 40, 0.2));
    stage.internal_restraints.push_back(well({k, k + 1, k + 4, k + 5}, pi * k / 10, 0.3));
  }
  expect_consistent(sample, device(), stage);
}

ROIL_TEST_ON_EACH_BACKEND(SurfaceTension);

TEST_P(SurfaceTension, LowersThePressureThatAnIdealGasSpreadsAgainst) {
  // At a fixed height L, the volume follows V^N exp(-(P - tension / L) V / kT).
  constexpr int atoms = 60, samples = 400;
  constexpr double pressure = 0.3, lateral_pressure = 0.1;
  const Sample sample = ideal_gas(atoms, lateral_pressure);
  const md::BoxPressure target({0, 0, md::BoxPressure::fixed}, {pressure, pressure, pressure});
  const md::Barostat barostat{target, 0.1, 1 / lateral_pressure,
                              (pressure - lateral_pressure) * sample.frame.box->c.z};
  const auto context = sample.context(device());
  context->begin({md::Dynamics{0.01, 1, md::Thermostat{"langevin", 1, 0.02}, barostat}}, 0);
  double mean = 0;
  for (int k = 0; k < samples; ++k) {
    context->advance(40);
    mean += context->box()->volume() / samples;
  }
  EXPECT_NEAR(mean * lateral_pressure, atoms + 1, 5 * std::sqrt((atoms + 1.0) / samples));
}

}  // namespace
}  // namespace roil::testing
