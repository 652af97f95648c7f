#include "roil/model/molecules/molecules.hpp"

#include <cmath>
#include <numbers>
#include <random>

#include <gmock/gmock.h>

#include "model/sketch.hpp"
#include "roil/model/molecules/builders/lattice.hpp"
#include "roil/model/molecules/builders/replicate.hpp"
#include "roil/model/molecules/prepare/contacts.hpp"
#include "support/input_error.hpp"
#include "support/monatomic.hpp"

namespace roil {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr double degree = std::numbers::pi / 180;
constexpr Box skewed{{3, 0, 0}, {1.2, 2.5, 0}, {-1.4, 0.9, 2.2}};

MATCHER_P(IsNear, expected, "") { return norm(arg - expected) < 1e-12; }

std::vector<Vec3d> random_points(int count, double reach) {
  std::mt19937 generator(7);
  std::uniform_real_distribution<double> uniform(-reach, reach);
  std::vector<Vec3d> points(count);
  for (Vec3d& point : points) point = {uniform(generator), uniform(generator), uniform(generator)};
  return points;
}

double shortest_image_by_search(const Box& box, Vec3d d) {
  double least = norm(d);
  for (int i = -4; i <= 4; ++i) {
    for (int j = -4; j <= 4; ++j) {
      for (int k = -4; k <= 4; ++k) {
        least = std::min(least, norm(d + box.cartesian(Vec3<int>{i, j, k}.as<double>())));
      }
    }
  }
  return least;
}

bool is_lattice_vector(const Box& box, Vec3d d) { return norm(box.minimum_image(d)) < 1e-12; }

TEST(Box, HasTheLengthsAndAnglesThatItWasGiven) {
  const Box box = Box::from_lengths_and_angles({2, 3, 4}, Vec3d{80, 100, 65} * degree);
  EXPECT_THAT((Vec3d{norm(box.a), norm(box.b), norm(box.c)}), IsNear(Vec3d{2, 3, 4}));
  EXPECT_NEAR(dot(box.b, box.c), 12 * std::cos(80 * degree), 1e-12);
  EXPECT_NEAR(dot(box.a, box.c), 8 * std::cos(100 * degree), 1e-12);
  EXPECT_NEAR(dot(box.a, box.b), 6 * std::cos(65 * degree), 1e-12);
  EXPECT_NEAR(box.volume(), dot(box.a, cross(box.b, box.c)), 1e-12);
}

TEST(Box, RightAnglesGiveNoTiltAndImpossibleOnesNoVolume) {
  EXPECT_EQ(Box::from_lengths_and_angles({2, 3, 4}, Vec3d{90, 90, 90} * degree),
            (Box{{2, 0, 0}, {0, 3, 0}, {0, 0, 4}}));
  EXPECT_LE(Box::from_lengths_and_angles({2, 3, 4}, Vec3d{30, 30, 100} * degree).volume(), 0);
}

TEST(Box, ReductionUndoesAChangeOfBasis) {
  const Box sheared{skewed.a, skewed.b + 2.0 * skewed.a, skewed.c - 3.0 * skewed.b + skewed.a};
  EXPECT_THAT(sheared.reduced().b, IsNear(skewed.b));
  EXPECT_THAT(sheared.reduced().c, IsNear(skewed.c));
}

TEST(Box, MinimumImageIsTheShortestWithinHalfTheLeastHeight) {
  int checked = 0;
  for (const Vec3d d : random_points(300, 4)) {
    EXPECT_THAT(skewed.cartesian(skewed.fractional(d)), IsNear(d));
    const double shortest = shortest_image_by_search(skewed, d);
    if (2 * shortest >= skewed.least_height()) continue;
    EXPECT_NEAR(norm(skewed.minimum_image(d)), shortest, 1e-12);
    ++checked;
  }
  EXPECT_GT(checked, 50);
}

TEST(Lattice, HasItsDensityAndCoordination) {
  struct Crystal {
    Lattice lattice;
    std::size_t neighbours;
    double spacing;
  };
  for (const auto& [lattice, neighbours, spacing] :
       {Crystal{Lattice::sc, 6, 1}, Crystal{Lattice::bcc, 8, std::sqrt(0.75)},
        Crystal{Lattice::fcc, 12, std::sqrt(0.5)}}) {
    const double constant = lattice_constant(lattice, 0.8442);
    const Frame frame = make_lattice({lattice, {3, 4, 5}, constant});
    const std::size_t count = frame.positions.size();
    EXPECT_NEAR(count / frame.box->volume(), 0.8442, 1e-12);
    const Contacts shell =
        find_contacts(monatomic_topology(count, {"A", 1}, {}), frame, 1.01 * spacing * constant);
    ASSERT_EQ(2 * shell.count, neighbours * count);
    EXPECT_NEAR(shell.closest->distance, spacing * constant, 1e-12);
  }
}

TEST(Contacts, AgreeWithASearchOfAllPairs) {
  constexpr int count = 120;
  Sketch chain;
  chain.chain(count);
  for (const auto& box : {std::optional(skewed), std::optional<Box>()}) {
    const Frame frame{.positions = random_points(count, 2.5), .box = box};
    for (const double within : {0.4, 1.05}) {
      std::size_t expected = 0;
      double least = within;
      for (int i = 0; i < count; ++i) {
        for (int j = i + 2; j < count; ++j) {
          const Vec3d d = frame.positions[i] - frame.positions[j];
          const double distance = norm(box ? box->minimum_image(d) : d);
          expected += distance < within;
          least = std::min(least, distance);
        }
      }
      const Contacts found = find_contacts(chain, frame, within);
      EXPECT_EQ(found.count, expected);
      EXPECT_NEAR(found.closest.value().distance, least, 1e-12);
    }
  }
}

TEST(Contacts, NameAtomsThatCoincide) {
  Sketch atoms;
  atoms.residue("GAS", {"C", "N", "O"});
  const Contacts found =
      find_contacts(atoms, {.positions = {{1, 1, 1}, {1e6, 1, 1}, {1, 1, 1}}}, 0.1);
  EXPECT_EQ(found.count, 1);
  EXPECT_THAT(found.closest.value().atoms, ElementsAre(0, 2));
}

TEST(Molecules, MayBeInterleaved) {
  Sketch sketch;
  sketch.residue("MIX", {"C", "N", "C", "O", "N"}, {{0, 2}, {4, 1}});
  EXPECT_EQ(Molecules(sketch).count(), 3);
  EXPECT_THAT(Molecules(sketch).of_atoms(), ElementsAre(0, 1, 0, 2, 1));
}

TEST(Molecules, AChainLongerThanTheBoxIsMadeWhole) {
  Sketch chain;
  chain.chain(40);
  Frame whole{.box = skewed}, broken{.box = skewed};
  for (int k = 0; k < 40; ++k) {
    whole.positions.push_back(Vec3d{0.13, -0.07, 0.11} * k);
    broken.positions.push_back(skewed.minimum_image(whole.positions.back()));
  }
  EXPECT_TRUE(bond_across_box(chain, broken));
  make_whole(chain, broken);
  for (int k = 0; k < 40; ++k) EXPECT_THAT(broken.positions[k], IsNear(whole.positions[k]));

  Frame again = whole;
  make_whole(chain, again);
  EXPECT_EQ(again.positions, whole.positions);
}

TEST(Molecules, AreWrappedInOnePiece) {
  Sketch waters;
  Frame frame{.box = skewed};
  for (const Vec3d centre : random_points(30, 20)) {
    waters.water();
    frame.positions.insert(frame.positions.end(),
                           {centre, centre + Vec3d{0.1, 0, 0}, centre - Vec3d{0.1, 0, 0}});
  }
  const Frame before = frame;
  Molecules(waters).wrap(frame);
  for (int oxygen = 0; oxygen < 90; oxygen += 3) {
    const Vec3d s = skewed.fractional(frame.positions[oxygen]);
    EXPECT_EQ((Vec3d{std::floor(s.x), std::floor(s.y), std::floor(s.z)}), Vec3d{});
    EXPECT_TRUE(is_lattice_vector(skewed, frame.positions[oxygen] - before.positions[oxygen]));
    EXPECT_THAT(frame.positions[oxygen + 1] - frame.positions[oxygen], IsNear(Vec3d{0.1, 0, 0}));
  }
}

TEST(Molecules, ChainsThatTouchAreWrappedTogether) {
  Sketch chains;
  Frame frame{.box = Box{}.scaled(10)};
  for (const double x : {19.9, 20.2, 24.0}) {
    chains.chain(5);
    for (int k = 0; k < 5; ++k) frame.positions.push_back({x, 1, 1 + 0.3 * k});
  }
  Molecules(chains).wrap(frame);
  EXPECT_NEAR(frame.positions[0].x, 9.9, 1e-12);
  EXPECT_NEAR(frame.positions[5].x, 10.2, 1e-12);
  EXPECT_NEAR(frame.positions[10].x, 4.0, 1e-12);
}

TEST(Replicate, KeepsEveryContactOfASkewedSystem) {
  Sketch system;
  Frame frame{.box = skewed};
  for (const Vec3d centre : random_points(60, 1.5)) {
    const int first = system.water();
    system.bonded.add(HarmonicAngle{{first + 1, first, first + 2}, 300, 1.8});
    for (const Vec3d arm : {Vec3d{}, Vec3d{0.1, 0, 0}, Vec3d{0, 0.1, 0}}) {
      frame.positions.push_back(skewed.minimum_image(centre + arm));
      frame.velocities.push_back(centre);
    }
  }
  const std::size_t contacts = find_contacts(system, frame, 0.8).count;
  replicate(system, frame, {1, 3, 2});

  EXPECT_EQ(find_contacts(system, frame, 0.8).count, 6 * contacts);
  EXPECT_NEAR(frame.box->volume(), 6 * skewed.volume(), 1e-10);
  EXPECT_EQ(frame.box, frame.box->reduced());
  EXPECT_EQ(frame.velocities.at(5 * 180 + 7), frame.velocities[7]);
  EXPECT_EQ(system.atoms.back().residue, 359);
  EXPECT_EQ(system.residue_names.size(), 360);
  EXPECT_THAT(system.bonded.of<HarmonicAngle>().back().atoms, ElementsAre(1078, 1077, 1079));
  for (const HarmonicBond& bond : system.bonded.of<HarmonicBond>()) {
    EXPECT_NEAR(norm(frame.positions[bond.atoms[0]] - frame.positions[bond.atoms[1]]), 0.1, 1e-12);
  }
}

TEST(Replicate, RefusesVacuumAndEndlessChains) {
  Sketch ring;
  ring.chain(4);
  ring.join(3, 0);
  Frame frame{.positions = {{0, 0, 0}, {0.25, 0, 0}, {0.5, 0, 0}, {0.75, 0, 0}}};
  const auto tile = [&] { replicate(ring, frame, {2, 1, 1}); };
  EXPECT_THAT(input_error_of(tile), HasSubstr("no box"));
  frame.box = Box{};
  EXPECT_THAT(input_error_of(tile), HasSubstr("its own image"));
}

}  // namespace
}  // namespace roil
