#include <cmath>

#include <gmock/gmock.h>

#include "model/sketch.hpp"
#include "roil/model/molecules/constraints/networks.hpp"
#include "roil/model/molecules/describe.hpp"
#include "roil/model/molecules/prepare/constraints.hpp"
#include "roil/model/molecules/prepare/hydrogen_mass.hpp"
#include "roil/model/molecules/selection/subset.hpp"
#include "support/input_error.hpp"

namespace roil {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

/// Methanol, a water that is shaped by an H-H bond, and one that is shaped by an angle.
Sketch solution() {
  Sketch sketch;
  sketch.methanol();
  sketch.bonded.of<HarmonicBond>()[4].length = 0.096;
  sketch.bonded.add(HarmonicAngle{{1, 4, 5}, 400, 1.9});
  const int rigid = sketch.water();
  sketch.bonded.add(HarmonicBond{{rigid + 1, rigid + 2}, 1000, 0.163});
  const int flexible = sketch.water();
  sketch.bonded.add(HarmonicAngle{{flexible + 1, flexible, flexible + 2}, 400, 1.8});
  return sketch;
}

std::string constraint_error(Topology topology) {
  return input_error_of([&] { constrain(topology, Constraints::h_bonds); });
}

TEST(Constraints, NoneLeavesEveryTerm) {
  Topology topology = solution();
  constrain(topology, Constraints::none);
  EXPECT_TRUE(topology.constraints.empty());
  EXPECT_EQ(topology.bonded.of<HarmonicBond>().size(), solution().bonded.of<HarmonicBond>().size());
}

TEST(Constraints, WaterTakesItsShapeFromABondOrAnAngle) {
  Topology topology = solution();
  constrain(topology, Constraints::water);
  ASSERT_EQ(topology.constraints.size(), 2);
  EXPECT_TRUE(topology.constraints[0].water);
  EXPECT_THAT(topology.constraints[0].atoms, ElementsAre(6, 7, 8, 0, 0));
  EXPECT_THAT(topology.constraints[0].lengths, ElementsAre(0.1, 0.1, 0.163, 0));
  EXPECT_NEAR(topology.constraints[1].lengths[2], 0.1 * std::sqrt(2 - 2 * std::cos(1.8)), 1e-15);
  EXPECT_EQ(topology.bonded.of<HarmonicBond>().size(), 5);
  EXPECT_EQ(topology.bonded.of<HarmonicAngle>().size(), 1);
  EXPECT_EQ(topology.connections, solution().connections);
}

TEST(Constraints, BondsToHydrogenFormStars) {
  Topology topology = solution();
  constrain(topology, Constraints::h_bonds);
  ASSERT_EQ(topology.constraints.size(), 4);
  const ConstraintGroup &methyl = topology.constraints[2], &hydroxyl = topology.constraints[3];
  EXPECT_FALSE(methyl.water);
  EXPECT_EQ(methyl.size, 4);
  EXPECT_THAT(methyl.atoms, ElementsAre(1, 0, 2, 3, 0));
  EXPECT_EQ(hydroxyl.size, 2);
  EXPECT_EQ(hydroxyl.lengths[0], 0.096);
  ASSERT_EQ(topology.bonded.of<HarmonicBond>().size(), 1);
  EXPECT_THAT(topology.bonded.of<HarmonicBond>()[0].atoms, ElementsAre(1, 4));
  EXPECT_EQ(topology.bonded.of<HarmonicAngle>().size(), 1);
}

TEST(Constraints, OtherShapesBecomeNetworks) {
  Sketch sketch = solution();
  sketch.residue("DIB", {"B1", "H", "B2", "H"}, {{0, 1}, {1, 2}, {2, 3}});
  sketch.residue("CH5", {"C", "H", "H", "H", "H", "H"}, {{0, 1}, {0, 2}, {0, 3}, {0, 4}, {0, 5}});
  sketch.atoms[7].mass = 2.014;
  Topology topology = sketch;
  constrain(topology, Constraints::h_bonds);
  EXPECT_THAT(constraint_networks(topology),
              ElementsAre(ElementsAre(6, 7, 8), ElementsAre(12, 13, 14, 15),
                          ElementsAre(16, 17, 18, 19, 20, 21)));
}

TEST(Constraints, AllBondsLeaveOnlySpringsThatAreNoChemicalBonds) {
  Topology topology = solution();
  topology.bonded.add(HarmonicBond{{0, 5}, 500, 0.3});
  constrain(topology, Constraints::all_bonds);
  EXPECT_EQ(topology.constraints.size(), 2);
  EXPECT_THAT(constraint_networks(topology), ElementsAre(ElementsAre(0, 1, 2, 3, 4, 5)));
  ASSERT_EQ(topology.bonded.of<HarmonicBond>().size(), 1);
  EXPECT_THAT(topology.bonded.of<HarmonicBond>()[0].atoms, ElementsAre(0, 5));
  EXPECT_THAT(input_error_of([&] {
                require_whole_networks(topology, {0, 1, 2, 3});
              }),
              HasSubstr("has atom 2 (C of MOH 1) but not atom 5"));
}

TEST(Constraints, WaterOfNoShapeIsRefusedWithItsAtoms) {
  Sketch shapeless = solution();
  shapeless.water();
  EXPECT_THAT(constraint_error(shapeless), AllOf(HasSubstr("WAT 4"), HasSubstr("neither")));
}

TEST(HydrogenMass, ComesFromTheBondedAtomAndSparesWater) {
  Topology topology = solution();
  for (int repeat = 0; repeat < 2; ++repeat) {
    repartition_hydrogen_mass(topology, 3.024);
    EXPECT_EQ(topology.atoms[0].mass, 3.024);
    const double gain = 3.024 - element_mass(element::hydrogen);
    EXPECT_NEAR(topology.atoms[1].mass, element_mass(element::carbon) - 3 * gain, 1e-12);
    EXPECT_NEAR(topology.atoms[4].mass, element_mass(element::oxygen) - gain, 1e-12);
    EXPECT_EQ(topology.atoms[7].mass, element_mass(element::hydrogen));
  }
}

TEST(HydrogenMass, MustLeaveTheHeavyAtomSome) {
  Topology topology = solution();
  EXPECT_THAT(input_error_of([&] { repartition_hydrogen_mass(topology, 5); }),
              HasSubstr("atom 2 (C of MOH 1)"));
}

std::string guessed_symbols(Topology topology) {
  for (Atom& atom : topology.atoms) atom.element = element::none;
  guess_elements(topology);
  std::string symbols;
  for (const Atom& atom : topology.atoms) symbols += element_symbol(atom.element);
  return symbols;
}

TEST(Elements, AreGuessedDespiteRepartitioning) {
  for (const double hydrogen_mass : {1.008, 2.0, 3.024, 4.0}) {
    Topology topology = solution();
    repartition_hydrogen_mass(topology, hydrogen_mass);
    EXPECT_EQ(guessed_symbols(topology), "HCHHOHOHHOHH") << hydrogen_mass;
  }
}

TEST(Elements, AreGuessedFromNameAndMassTogether) {
  const auto guess = [](const std::string& name, double mass) {
    return guessed_symbols({.atoms = {{name, mass}}});
  };
  EXPECT_EQ(guess("CA", 12.01), "C");
  EXPECT_EQ(guess("CA", 40.08), "Ca");
  EXPECT_EQ(guess("NA", 14.01), "N");
  EXPECT_EQ(guess("Na+", 22.99), "Na");
  EXPECT_EQ(guess("IM", 35.45), "Cl");
  EXPECT_EQ(guess("HE", 4.003), "He");
  EXPECT_EQ(guess("LI", 6.94), "Li");
  EXPECT_EQ(guess("CB", 14.03), "C");
  EXPECT_EQ(guess("WN1", 50), "X");
}

TEST(Subset, RenumbersConnectionsAndKeepsResidues) {
  const Topology part = subset(solution(), {1, 4, 9, 11});
  EXPECT_THAT(part.connections, ElementsAre(AtomPair{0, 1}, AtomPair{2, 3}));
  EXPECT_EQ(describe_atom(part, 3), "atom 4 (H2 of WAT 3)");

  const Frame frame = subset(Frame{.positions = {{1, 0, 0}, {2, 0, 0}}, .box = Box{}}, {1});
  EXPECT_THAT(frame.positions, ElementsAre(Vec3d{2, 0, 0}));
  EXPECT_TRUE(frame.velocities.empty());
  EXPECT_EQ(frame.box, Box{});
}

}  // namespace
}  // namespace roil
