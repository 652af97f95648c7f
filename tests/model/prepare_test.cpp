// `prepare`, called with plain descriptions, as a front end other than the deck would call it.

#include "roil/model/molecules/prepare/prepare.hpp"

#include <string>
#include <utility>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "model/sketch.hpp"

namespace roil {
namespace {

using testing::ElementsAre;
using testing::StartsWith;
using testing::ThrowsMessage;

template <class T>
Setting<T> given_at_line(int line, const std::string& key, T value, const std::string& text = "") {
  return {std::move(value), {"run.py:" + std::to_string(line), key, text}};
}

auto fails_with(const std::string& start) { return ThrowsMessage<InputError>(StartsWith(start)); }

/// One methanol in a cube of 3 nm. The boundary at x = 0 cuts off its hydroxyl group.
SystemDescription methanol_in_a_box() {
  Sketch topology;
  topology.methanol();
  topology.type_count = 1;
  topology.lennard_jones = {coefficients({0.3, 0.5})};
  topology.atoms[4].charge = -0.4;
  topology.atoms[5].charge = 0.4;

  SystemDescription description;
  MolecularSystem& system = description.system;
  system.origin = MolecularSystem::Origin::force_field_file;
  system.topology = topology;
  system.frame.box = Box{}.scaled(3);
  system.frame.positions = {{0.05, 1.1, 1}, {0.05, 1, 1}, {0.05, 1, 1.1},
                            {0.15, 1, 1},   {2.95, 1, 1}, {2.95, 0.9, 1}};
  system.positions_source = {"run.py:2", "coordinates", "methanol.gro"};
  description.settings.nonbonded.cutoff = given_at_line(3, "cutoff", 1.0, "1 nm");
  return description;
}

TEST(Prepare, MakesMoleculesWholeThenTilesThemAndDefinesGroups) {
  SystemDescription description = methanol_in_a_box();
  description.system.restraints = {{{1}, {10, 10, 10}}};
  description.settings.copies.value = {2, 1, 1};
  GroupDefinition& group = description.settings.groups.emplace_back();
  group.name = "right";
  group.selection.value = "name O";
  group.ranges[0] = std::array{2.0, 4.0};

  const PreparedSystem system = prepare(description);
  ASSERT_EQ(system.frame.positions.size(), 12U);
  EXPECT_NEAR(system.frame.positions[4].x, -0.05, 1e-12);
  EXPECT_NEAR(system.frame.positions[10].x, 2.95, 1e-12);
  EXPECT_EQ(system.frame.box->a.x, 6);
  EXPECT_THAT(system.topology.groups.at("right"), ElementsAre(10));
  EXPECT_THAT(system.restraints[0].atoms, ElementsAre(1, 7));
}

TEST(Prepare, ConstrainsAndMovesMassExceptForASinglePoint) {
  SystemDescription description = methanol_in_a_box();
  description.settings.constraints = Setting<Constraints>{Constraints::h_bonds};
  description.settings.hydrogen_mass = Setting<double>{3};

  const PreparedSystem dynamic = prepare(description);
  EXPECT_EQ(dynamic.topology.constraints.size(), 2U);
  EXPECT_EQ(dynamic.topology.bonded.of<HarmonicBond>().size(), 1U);
  EXPECT_EQ(dynamic.topology.atoms[0].mass, 3);
  EXPECT_NEAR(dynamic.mass(), description.system.mass(), 1e-12);

  description.settings.is_single_point = true;
  const PreparedSystem as_read = prepare(description);
  EXPECT_TRUE(as_read.topology.constraints.empty());
  EXPECT_EQ(as_read.topology.bonded.of<HarmonicBond>().size(), 5U);
  EXPECT_EQ(as_read.topology.atoms[0].mass, element_mass(element::hydrogen));
}

TEST(Prepare, ASettingOverridesTheFileWithANote) {
  SystemDescription description = methanol_in_a_box();
  StatedForces& stated = description.system.stated;
  stated.cutoff = 1.2;
  stated.switch_from = 0.8;
  stated.ewald_tolerance = 1e-4;

  const PreparedSystem system = prepare(description);
  EXPECT_EQ(system.forces.cutoff, 1.0);
  EXPECT_EQ(system.forces.lj_modifier, md::LjModifier::potential_switch);
  EXPECT_EQ(system.forces.switch_from, 0.8);
  EXPECT_DOUBLE_EQ(system.forces.pme_force_error, 0.1);
  EXPECT_THAT(system.notes, ElementsAre("cutoff: 1 nm overrides the file's 1.2 nm"));

  description.settings.nonbonded.cutoff.reset();
  EXPECT_EQ(prepare(description).forces.cutoff, 1.2);
}

TEST(Prepare, VacuumGetsABoxOnlyForAChosenReactionField) {
  SystemDescription description = methanol_in_a_box();
  description.system.frame.box.reset();
  for (const int atom : {4, 5}) description.system.frame.positions[atom].x -= 3;
  auto& method = description.settings.nonbonded.electrostatics.method;
  method = {ElectrostaticsSettings::Method::reaction_field, {}, /*is_default=*/true};
  EXPECT_FALSE(prepare(description).frame.box);

  method->is_default = false;
  const PreparedSystem system = prepare(description);
  EXPECT_TRUE(system.frame.box);
  EXPECT_FALSE(system.has_physical_box);
  EXPECT_FALSE(system.is_periodic());
  EXPECT_TRUE(system.forces.reaction_field);
}

TEST(Prepare, AStartFrameHoldsOneCopyOrAll) {
  SystemDescription description = methanol_in_a_box();
  description.settings.copies.value = {1, 2, 1};
  Frame one = description.system.frame, all = prepare(description).frame;
  for (Vec3d& position : one.positions) position.z += 0.5;
  for (std::size_t atom = 6; atom < 12; ++atom) all.positions[atom].z += 0.25;

  description.start = given_at_line(5, "start", one);
  EXPECT_EQ(prepare(description).frame.positions[7].z, 1.5);
  description.start = given_at_line(5, "start", all);
  EXPECT_EQ(prepare(description).frame.positions[1].z, 1);
  EXPECT_EQ(prepare(description).frame.positions[7].z, 1.25);

  description.start->value.positions.pop_back();
  EXPECT_THAT([&] { prepare(description); }, fails_with("run.py:5: start: has 11 atoms"));
}

TEST(Prepare, PairRulesMixAndFollowTheLennardJonesModifier) {
  SystemDescription description = methanol_in_a_box();
  MolecularSystem& system = description.system;
  system.topology.type_count = 2;
  system.topology.type_names = {"A", "B"};
  const auto rule = [](const std::string& type, double sigma, double cutoff) {
    PairRule made{.kind = "lennard-jones"};
    made.potential = pair::find_kind(made.kind)->make(std::array{1.0, sigma}, cutoff);
    made.between[0].value = made.between[1].value = type;
    return made;
  };
  const std::vector rules = {rule("A", 0.2, 0.8), rule("B", 0.4, 1.2)};
  const SourcePlace source{"run.py:4", "pair"};
  EXPECT_THAT([&] { combine_pair_rules(rules, source, system.topology, std::nullopt); },
              fails_with("run.py:4: pair: has no potential between [A, B]"));

  system.set_pair_potentials(combine_pair_rules(rules, source, system.topology, Mixing::arithmetic),
                             std::nullopt);
  const md::PairTerm mixed = prepare(description).forces.pairs.at(1);
  EXPECT_EQ(mixed.types, (AtomPair{0, 1}));
  EXPECT_DOUBLE_EQ(mixed.cutoff, 1.0);
  EXPECT_NEAR(std::get<LennardJones>(mixed.potential).c6, coefficients({0.3, 1}).c6, 1e-15);
  EXPECT_TRUE(mixed.shifted);

  description.settings.nonbonded.lj_modifier = Setting<md::LjModifier>{md::LjModifier::none};
  EXPECT_FALSE(prepare(description).forces.pairs.at(1).shifted);
}

TEST(Prepare, AMessageStartsWithThePlaceOfItsCause) {
  SystemDescription long_cutoff = methanol_in_a_box();
  long_cutoff.settings.nonbonded.cutoff = given_at_line(7, "cutoff", 1.6, "16 A");
  EXPECT_THAT([&] { prepare(long_cutoff); },
              fails_with("run.py:7: cutoff: 16 A is too long for this box, which allows 1.5 nm"));

  // This message comes from a function that knows no places.
  SystemDescription heavy = methanol_in_a_box();
  heavy.settings.hydrogen_mass = given_at_line(8, "hydrogen_mass", 6.0);
  EXPECT_THAT([&] { prepare(heavy); }, fails_with("run.py:8: hydrogen_mass: hydrogens of 6 amu"));

  SystemDescription scrambled = methanol_in_a_box();
  scrambled.system.frame.positions[0].y += 1;
  EXPECT_THAT([&] { prepare(scrambled); },
              fails_with("run.py:2: coordinates: bonds that are far too long: 1 of 5"));

  long_cutoff.settings.nonbonded.cutoff = Setting<double>{1.6};
  EXPECT_THAT([&] { prepare(long_cutoff); }, fails_with("a cutoff of 1.6 nm is too long"));
}

}  // namespace
}  // namespace roil
