#include "roil/model/molecules/molecules.hpp"

#include <cmath>

#include <gmock/gmock.h>

#include "model/sketch.hpp"
#include "model/skewed_box.hpp"
#include "roil/model/molecules/builders/replicate.hpp"
#include "roil/model/molecules/prepare/contacts.hpp"
#include "support/input_error.hpp"

namespace roil {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

bool is_lattice_vector(const Box& box, Vec3d d) { return norm(box.minimum_image(d)) < 1e-12; }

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
