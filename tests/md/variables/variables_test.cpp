#include <cmath>
#include <numbers>
#include <numeric>

#include "md/gradients.hpp"
#include "roil/md/sampling/samples.hpp"
#include "roil/model/molecules/bias/biasing.hpp"
#include "support/backends.hpp"

namespace roil::testing {
namespace {

using VariableType = md::Variable::Type;

ROIL_TEST_ON_EACH_BACKEND(Variables);

std::vector<int> run_of_atoms(int first, int count) {
  std::vector<int> atoms(count);
  std::iota(atoms.begin(), atoms.end(), first);
  return atoms;
}

md::Stage stage_with(std::vector<md::Variable> variables, std::optional<md::Bias> bias = {}) {
  md::Stage stage{md::Dynamics{0.005}};
  stage.biasing = std::make_shared<const md::Biasing>(md::Biasing{
      std::make_shared<const std::vector<md::Variable>>(std::move(variables)), std::move(bias)});
  return stage;
}

/// 300 atoms of unequal masses, in a cloud around a corner of the box.
Sample cloud_at_corner() {
  Sample sample = ideal_gas(300, 0.3);
  for (int atom = 0; atom < 300; ++atom) {
    sample.topology.atoms[atom].mass = 1 + atom % 3;
    const Vec3d place = sample.frame.positions[atom] * 0.4 - Vec3d{2, 2, 2};
    sample.frame.positions[atom] = place + sample.frame.box->a * double(place.x < 0);
  }
  return sample;
}

TEST_P(Variables, HaveForcesAndVirialsThatAreTheSlopesOfTheirEnergies) {
  const Sample sample = cloud_at_corner();
  std::vector<Vec3d> helix;
  helix.reserve(200);
  for (int k = 0; k < 200; ++k) helix.push_back({std::cos(k), std::sin(k), 0.01 * k});
  const std::vector<md::Variable> variables = {
      {"a", VariableType::distance, {{0, 1, 2}, {7}}, {1, 0, 1}},
      {"b", VariableType::angle, {{3}, {4, 5}, {6}}},
      {"c", VariableType::dihedral, {{8}, {9}, {10, 11}, {12}}},
      {"d", VariableType::position, {{13, 14}}, {0.6, 0, 0.8}},
      {"e", VariableType::position, {{15}, {16}}, {0, 1, 0}},
      {"f", VariableType::rmsd, {run_of_atoms(50, 200)}, {1, 1, 1}, helix},
      {"g", VariableType::gyration, {run_of_atoms(20, 6)}},
      {"h", VariableType::coordination, {{1, 2}, run_of_atoms(0, 300)}, {1, 1, 1}, {}, 1, 3},
      {"i", VariableType::coordination, {run_of_atoms(0, 40)}, {1, 1, 1}, {}, 1, 3, 2},
      {.name = "j",
       .type = VariableType::expression,
       .formula = md::parse_formula("a^b / sqrt(a) - sin(c) * cos(b) + log(a) * exp(-b) + "
                                    "tanh(abs(c)) + min(a, b) - 2 * max(a, c) * step(b)",
                                    {{"a", 2}, {"b"}, {"c"}})}};
  for (int index = 0; index < std::ssize(variables); ++index) {
    SCOPED_TRACE(variables[index].name);
    md::Stage stage = stage_with(variables);
    stage.collective_restraints = {{.k = 3, .target = 0.3, .variable = index}};
    expect_consistent(sample, device(), stage);
  }
}

TEST_P(Variables, GiveTheSameStepsInOneKernelAsInSeveral) {
  const Sample sample = cloud_at_corner();
  md::Stage stage = stage_with({{"small", VariableType::gyration, {run_of_atoms(20, 6)}},
                                {"large", VariableType::gyration, {run_of_atoms(0, 200)}}});
  const auto positions = [&] {
    const auto context = sample.context(device(), md::Precision::double_);
    context->begin(stage, 0);
    context->advance(50);
    return context->frame().positions;
  };
  stage.collective_restraints = {{.k = 300, .target = 0.3, .variable = 0}};
  const std::vector<Vec3d> fused = positions();
  stage.collective_restraints.push_back({.k = 0, .target = 0, .variable = 1});
  EXPECT_LT(relative_error(fused, positions()), 1e-13);
  EXPECT_GT(relative_error(fused, sample.frame.positions), 1e-3);
}

TEST_P(Variables, FitARotatedReferenceEvenByHalfATurnOrOnALine) {
  Sample sample = ideal_gas(8, 0.001);
  const std::vector<Vec3d> shape = {{0, 0, 0}, {1, 0, 0}, {1, 2, 0}, {0, 1, 3}};
  for (int k = 0; k < 4; ++k) {
    sample.frame.positions[k] = {5 - shape[k].x, 5 - shape[k].y, 5 + shape[k].z};
    sample.frame.positions[4 + k] = {1, 1 + 2.0 * k, 1};
  }
  const std::vector<Vec3d> line = {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {3, 0, 0}};
  const auto context = sample.context(device(), md::Precision::double_);
  context->begin(stage_with({{"turned", VariableType::rmsd, {run_of_atoms(0, 4)}, {1, 1, 1}, shape},
                             {"line", VariableType::rmsd, {run_of_atoms(4, 4)}, {1, 1, 1}, line}}),
                 0);
  const md::NamedValues values = context->observe().force_values;
  EXPECT_LT(values.at("turned"), 1e-6);
  EXPECT_NEAR(values.at("line"), std::sqrt(1.25), 1e-9);
}

std::vector<md::Bias> biases_on_three_variables() {
  const md::Bias common{{0, 1, 2}, 1, 8, 3, {0.3, 0.3, 0.4}};
  std::vector<md::Bias> biases(4, common);
  biases[0].method = md::Opes{8};
  biases[1].method = md::Opes{8, true};
  biases[2].method = md::Opes{8};
  biases[2].sigma.clear();
  biases[3].method =
      md::Metadynamics{0.5, {{{0, 5}, {-std::numbers::pi, std::numbers::pi}, {0, 3}}}};
  return biases;
}

md::Stage biased_stage(const md::Bias& bias) {
  md::Stage stage = stage_with({{"a", VariableType::distance, {{0}, {1}}},
                                {"b", VariableType::dihedral, {{0}, {1}, {2}, {3}}},
                                {"c", VariableType::angle, {{1}, {2}, {3}}}},
                               bias);
  stage.method = md::Dynamics{0.01, 1, md::Thermostat{"langevin", 1, 1}};
  return stage;
}

TEST_P(Variables, BiasesHaveForcesThatAreTheSlopesOfTheirEnergies) {
  const Sample sample = ideal_gas(4, 0.01);
  for (const md::Bias& bias : biases_on_three_variables()) {
    const auto context = sample.context(device(), md::Precision::double_);
    context->begin(biased_stage(bias), 0);
    context->advance(200);
    const std::vector<Vec3d> start = context->frame().positions, forces = context->forces();
    const auto energy_at = [&](double shift) {
      std::vector<Vec3d> positions = start;
      positions[1].y += shift;
      context->set_positions(positions);
      return context->energies().terms.at("bias");
    };
    EXPECT_GT(std::abs(forces[1].y), 1e-3);
    EXPECT_NEAR((energy_at(-1e-6) - energy_at(1e-6)) / 2e-6, forces[1].y, 1e-6 * norm(forces[1]));
  }
}

TEST_P(Variables, BiasesLearnAlikeWhateverEvaluationsAndCheckpointsComeBetween) {
  Sample sample = ideal_gas(4, 0.01);
  sample.forces.reproducible = true;
  for (const md::Bias& bias : biases_on_three_variables()) {
    const md::Stage stage = biased_stage(bias);
    const auto plain = sample.context(device()), probed = sample.context(device());
    plain->begin(stage, 0);
    probed->begin(stage, 0);
    plain->advance(100);
    for (int round = 0; round < 20; ++round) {
      probed->advance(5);
      if (round % 2 == 0) probed->energies();
      Archive archive;
      probed->save(archive);
      if (round % 3 == 0) probed->restore(archive, stage, 0);
    }
    EXPECT_EQ(plain->frame().positions, probed->frame().positions);
    EXPECT_EQ(plain->observe().force_values, probed->observe().force_values);
    EXPECT_GE(plain->observe().force_values.at("bias.kernels"), 1);
    EXPECT_EQ(plain->samples().bias.size(), 10U);
  }
}

}  // namespace
}  // namespace roil::testing
