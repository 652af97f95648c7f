#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include <gmock/gmock.h>

#include "md/gradients.hpp"
#include "support/backends.hpp"

namespace roil::testing {
namespace {

using md::LjModifier, md::Precision, std::numbers::pi;
using ::testing::AllOf, ::testing::HasSubstr, ::testing::ThrowsMessage;
namespace term = md::term;

ROIL_TEST_ON_EACH_BACKEND(Terms);

double map_energy(double phi, double psi) {
  return 3 * std::cos(phi + 0.3) * std::sin(2 * psi) + std::sin(phi);
}

/// One of each bonded term, with a right angle at atom 1, and torsions of +60 and +90 degrees.
Sample bonded_terms() {
  Sample sample = ideal_gas(5, 0.005);
  Topology& topology = sample.topology;
  const double s = std::sqrt(0.75);
  sample.frame.positions = {{1, 0, 0}, {0, 0, 0}, {0, 0, 2}, {0.5, s, 2}, {0.5 - s, s + 0.5, 2}};
  topology.bonded.of<HarmonicBond>() = {{{1, 2}, 10, 1.5}};
  topology.bonded.of<FeneBond>() = {{{0, 1}, 30, 1.5, 2, 0.95}};
  topology.bonded.of<UreyBradley>() = {{{0, 2}, 6, 2}};
  topology.bonded.of<HarmonicAngle>() = {{{0, 1, 2}, 4, 1}};
  topology.bonded.of<CosineAngle>() = {{{2, 0, 1}, 1.5}};
  topology.bonded.of<PeriodicTorsion>() = {{{0, 1, 2, 3}, 3, 1, 0.5}};
  topology.bonded.of<HarmonicImproper>() = {{{0, 1, 2, 3}, 8, -3}};
  topology.bonded.of<RyckaertBellemansTorsion>() = {{{0, 1, 2, 3}, {1, 2, 3, 4, 5, 6}}};
  topology.scaled_pairs = {{{0, 3}, 0.25, {2, 3}}};
  CmapGrid grid{50};
  for (int i = -25; i < 25; ++i) {
    for (int j = -25; j < 25; ++j) grid.energy.push_back(map_energy(pi * i / 25, pi * j / 25));
  }
  topology.cmap_grids = {{5, std::vector<double>(25)}, grid};
  topology.bonded.of<CmapTorsion>() = {{{0, 1, 2, 3, 4}, 1}};
  return sample;
}

TEST_P(Terms, ThatAreBondedHaveTheTextbookEnergies) {
  const Sample sample = bonded_terms();
  const auto energy = sample.context(device(), Precision::double_)->observe().energy;
  const double sixth = std::pow(0.95, 6);
  const double fene = -15 * 2.25 * std::log(1 - 1 / 2.25) + 8 * (sixth * sixth - sixth) + 2;
  EXPECT_NEAR(energy[term::bond], 5 * 0.25 + fene, 1e-12);
  EXPECT_NEAR(energy[term::urey_bradley], 3 * std::pow(std::sqrt(5) - 2, 2), 1e-12);
  EXPECT_NEAR(energy[term::angle], 2 * std::pow(pi / 2 - 1, 2) + 1.5 * (1 + 1 / std::sqrt(5)),
              1e-12);
  EXPECT_NEAR(energy[term::torsion], 3 * (1 + std::cos(pi / 3 - 0.5)), 1e-12);
  EXPECT_NEAR(energy[term::improper], 4 * std::pow(pi / 3 + 3 - 2 * pi, 2), 1e-12);
  EXPECT_NEAR(energy[term::rb_torsion], 1 - 1 + 0.75 - 0.5 + 5.0 / 16 - 6.0 / 32, 1e-12);
  EXPECT_NEAR(energy[term::cmap], map_energy(pi / 3, -pi / 2), 1e-4);
  EXPECT_NEAR(energy[term::lj14], 3 / std::pow(5, 6) - 2 / std::pow(5, 3), 1e-12);
  EXPECT_NEAR(energy[term::coulomb14], 0.25 / std::sqrt(5), 1e-12);
  expect_consistent(shaken(sample, 0.05), device());
}

TEST_P(Terms, NameAnOverstretchedBond) {
  Sample sample = bonded_terms();
  sample.frame.positions[0].x = 1.6;
  EXPECT_THAT([&] { sample.context(device())->observe(); },
              ThrowsMessage<InstabilityError>(
                  AllOf(HasSubstr("atom 1 "), HasSubstr("atom 2 "), HasSubstr("length is 1.6,"))));

  const auto context = sample.context(device());
  context->begin({md::Minimization{0.1}}, 0);
  context->advance(300);
  const Frame frame = context->capture(false)();
  EXPECT_LT(norm(frame.positions[0] - frame.positions[1]), 1.2);
}

TEST_P(Terms, BetweenMoleculesAreConsistentUnderEachModifier) {
  for (const LjModifier modifier :
       {LjModifier::potential_switch, LjModifier::force_switch, LjModifier::charmm_switch}) {
    Sample sample = solution(5, Cell::triclinic, false);
    sample.forces = {0.7, modifier, 0.5, false, 0.02};
    expect_consistent(sample, device());

    // Without charges, the same potential comes from a table.
    const double listed_by_cluster =
        sample.context(device(), Precision::double_)->observe().energy[term::lj];
    for (Atom& atom : sample.topology.atoms) atom.charge = 0;
    EXPECT_NEAR(sample.context(device(), Precision::double_)->observe().energy[term::lj],
                listed_by_cluster, 1e-6);
    expect_consistent(sample, device());
  }
}

TEST_P(Terms, OfTheReactionFieldHaveTheirFormula) {
  Sample sample = ideal_gas(3, 0.003);
  sample.frame.positions = {{0, 0, 0}, {0.5, 0, 0}, {0, 1.2, 0}};
  const double charge[] = {1, -2, 0.5};
  for (int k = 0; k < 3; ++k) sample.topology.atoms[k].charge = charge[k];
  sample.topology.exclusions = {{0, 1}};
  const double k = 77.0 / 157 / 8, c = 0.5 + 4 * k;
  const double pairs = 0.5 * (1 / 1.2 + k * 1.44 - c) - (1 / 1.3 + k * 1.69 - c);
  for (const bool all : {false, true}) {
    sample.forces = {.cutoff = 2, .reaction_field = md::ReactionField{78, all}};
    EXPECT_NEAR(sample.context(device())->observe().energy[term::coulomb],
                pairs + (all ? -2 * (k * 0.25 - c) - c * 5.25 / 2 : 0), 1e-6);
    expect_consistent(sample, device());
  }
}

TEST_P(Terms, ThatAreTabulatedAddToEachOtherAndToCharges) {
  Sample sample = shaken(crystal(4, 0.8), 0.05);
  sample.topology.type_count = 2;
  for (std::size_t k = 0; k < 256; ++k) {
    sample.topology.atoms[k].type = k % 2;
    sample.topology.atoms[k].charge = k % 2 == 0 ? 1 : -1;
  }
  const auto yukawa = [](double r) {
    return md::CurvePoint{std::exp(-r) / r, std::exp(-r) * (1 + r) / (r * r)};
  };
  sample.forces = {.cutoff = 3, .dispersion_correction = false, .pme_force_error = 1e-5};
  sample.topology.lennard_jones.assign(4, {});
  const double coulomb =
      sample.context(device(), Precision::double_)->observe().energy[term::coulomb];
  sample.forces.pairs = {{{0, 0}, 1.4, true, LennardJones{4, 4}},
                         {{1, 0}, 2.5, false, LennardJones{2, 3}},
                         {{0, 1}, 2, true, yukawa}};

  double expected = 0;
  for (int i = 0; i < 256; ++i) {
    for (int j = 0; j < i; ++j) {
      const double r = norm(
          sample.frame.box->minimum_image(sample.frame.positions[i] - sample.frame.positions[j]));
      const auto lj = [](double x, double c6, double c12) {
        return c12 * std::pow(x, -12) - c6 * std::pow(x, -6);
      };
      if (i % 2 + j % 2 == 0 && r < 1.4) expected += lj(r, 4, 4) - lj(1.4, 4, 4);
      if (i % 2 != j % 2 && r < 2.5) expected += lj(r, 2, 3);
      if (i % 2 != j % 2 && r < 2) expected += yukawa(r).energy - yukawa(2).energy;
    }
  }
  const auto energy = sample.context(device(), Precision::double_)->observe().energy;
  EXPECT_NEAR(energy[term::lj], expected, 1e-9);
  EXPECT_NEAR(energy[term::coulomb], coulomb, 1e-9);
  expect_consistent(sample, device());
}

/// Moves each water's negative charge to a site, in its plane or off it.
Sample with_sites(Sample sample, double out_of_plane) {
  Topology& topology = sample.topology;
  for (int oxygen = 0, count = static_cast<int>(topology.atoms.size()); oxygen < count; ++oxygen) {
    if (topology.atoms[oxygen].name != "O") continue;
    const int site = static_cast<int>(topology.atoms.size());
    Atom atom = topology.atoms[oxygen + 1];
    atom.mass = 0;
    atom.charge = std::exchange(topology.atoms[oxygen].charge, 0);
    topology.atoms.push_back(atom);
    sample.frame.positions.push_back({});
    topology.virtual_sites.push_back(
        {site, {oxygen, oxygen + 1, oxygen + 2}, 0.12, 0.14, out_of_plane});
    for (int k = 0; k < 3; ++k) topology.exclusions.push_back({oxygen + k, site});
  }
  sample.forces = {0.7, LjModifier::force_switch, 0.5, false, 0.02};
  return sample;
}

TEST_P(Terms, OnVirtualSitesActOnTheirParents) {
  for (const double out_of_plane : {0.0, 1.5}) {
    expect_consistent(with_sites(solution(5, Cell::triclinic, false), out_of_plane), device());

    const auto rigid = with_sites(solution(5, Cell::cubic, true), out_of_plane);
    const auto flexible = with_sites(solution(5, Cell::cubic, false), out_of_plane);
    const auto context = rigid.context(device());
    EXPECT_NEAR(flexible.context(device())->observe().energy[term::coulomb],
                context->observe().energy[term::coulomb], 0.1);
    Vec3d net{};
    for (const Vec3d force : context->forces()) net += force;
    EXPECT_LT(norm(net), 2);

    minimize(*context);
    context->begin({md::Dynamics{0.0005, 300}}, 1);
    const md::Observables before = context->observe();
    context->advance(200);
    const md::Observables after = context->observe();
    EXPECT_GT(std::abs(after.kinetic_energy - before.kinetic_energy), 50);
    EXPECT_NEAR(potential_energy(after) + after.kinetic_energy,
                potential_energy(before) + before.kinetic_energy, 1);
  }
}

TEST_P(Terms, OfRestraintsAreConsistentAndReportTheirValues) {
  Sample sample = ideal_gas(300, 0.01);
  const double s = std::sqrt(0.75);
  std::ranges::copy(std::vector<Vec3d>{{1, 0, 0}, {0, 0, 0}, {0, 0, 2}, {0.5, s, 2}, {0, 0, 6}},
                    sample.frame.positions.begin());
  sample.topology.atoms[4].mass = 3;
  std::vector<int> many(290);
  std::iota(many.begin(), many.end(), 10);
  md::Stage stage{md::Minimization{0}, {{{5, 6}, 40}}};
  stage.collective_restraints = {{{{0}, {2, 4}}, 3, 4},
                                 {{{0}, {2, 4}}, 2, 0, {true, false, false}},
                                 {{{0}, {1}, {2}, {3}}, 5, -3},
                                 {{many}, 1e4, 0}};
  const auto context = sample.context(device(), Precision::double_);
  context->begin(stage, 0);
  const md::Observables found = context->observe();
  using ::testing::DoubleNear;
  EXPECT_THAT(found.restraint_values,
              ::testing::Pointwise(DoubleNear(1e-12), {std::sqrt(26), 1.0, pi / 3, 0.0}));
  EXPECT_NEAR(found.energy[term::restraint],
              1.5 * std::pow(std::sqrt(26) - 4, 2) + 1 + 2.5 * std::pow(pi / 3 + 3 - 2 * pi, 2),
              1e-12);

  // Along some axes only, the energy depends on the orientation, and the virial is not symmetric.
  stage.collective_restraints[1].axes = {true, true, true};
  expect_consistent(sample, device(), stage);
}

}  // namespace
}  // namespace roil::testing
