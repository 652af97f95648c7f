#include "roil/model/molecules/cell_list.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include <gtest/gtest.h>

#include "model/sketch.hpp"
#include "model/skewed_box.hpp"
#include "roil/model/molecules/builders/lattice.hpp"
#include "roil/model/molecules/prepare/contacts.hpp"
#include "roil/model/seeded_random.hpp"
#include "support/monatomic.hpp"

namespace roil {
namespace {

std::vector<int> every_atom(const Frame& frame) {
  std::vector<int> atoms(frame.positions.size());
  std::iota(atoms.begin(), atoms.end(), 0);
  return atoms;
}

/// Each atom once for each of its images within `range` of `point`.
std::vector<int> near_by_brute_force(const Frame& frame, Periodic periodic, Vec3d point,
                                     double range) {
  std::vector<int> found;
  for (const int atom : every_atom(frame)) {
    for (int k = 0; k < 125; ++k) {
      const Vec3<int> image{k % 5 - 2, k / 5 % 5 - 2, k / 25 - 2};
      if ((image.x != 0 && !periodic[0]) || (image.y != 0 && !periodic[1]) ||
          (image.z != 0 && !periodic[2])) {
        continue;
      }
      const Vec3d r = frame.positions[atom] + frame.box->cartesian(image.as<double>());
      if (norm(r - point) < range) found.push_back(atom);
    }
  }
  return found;
}

TEST(CellList, FindsEachImageOnceWithAnyCellsAndBoundaries) {
  SeededRandom random(3);
  Frame frame{.box = skewed};
  frame.positions.resize(40);
  for (Vec3d& r : frame.positions) {
    r = frame.box->cartesian({random.uniform(), random.uniform(), random.uniform()});
  }
  for (const Periodic periodic : {all_periodic, Periodic{true, false, true}, Periodic{}}) {
    for (const double range : {0.6, 2.4}) {
      // The narrow cells far outnumber the buckets, so each query meets collisions.
      for (const auto width : {std::optional<double>(), std::optional(range / 3)}) {
        const CellList list(frame, periodic, every_atom(frame), range, width);
        for (const Vec3d point : frame.positions) {
          std::vector<int> found;
          list.view().for_each_near(point, [&](Neighbor other) { found.push_back(other.atom); });
          std::ranges::sort(found);
          ASSERT_EQ(found, near_by_brute_force(frame, periodic, point, range));
        }
      }
    }
  }
}

TEST(CellList, FarAtomsNeitherCrowdTheBucketsNorAddAny) {
  Frame frame = make_lattice({Lattice::sc, {16, 16, 16}, 1});
  frame.box.reset();
  frame.positions.insert(frame.positions.end(), {{1e6, 1e6, 1e6}, {-1e30, 0, 0}});
  const CellList list(frame, {}, every_atom(frame), 0.9, 0.9);
  EXPECT_LE(list.starts().size(), 4 * frame.positions.size());
  std::vector<int> bucket_sizes(list.starts().size());
  std::adjacent_difference(list.starts().begin(), list.starts().end(), bucket_sizes.begin());
  EXPECT_LE(std::ranges::max(bucket_sizes), 8);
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
  EXPECT_THAT(found.closest.value().atoms, testing::ElementsAre(0, 2));
}

TEST(Contacts, CountAPairJustUnderHalfTheBoxOnce) {
  const Frame frame{.positions = {{0.1, 0, 0}, {0.6 - 1e-9, 0, 0}}, .box = Box{}};
  EXPECT_EQ(find_contacts(monatomic_topology(2, {"A", 1}, {}), frame, 0.5).count, 1);
}

}  // namespace
}  // namespace roil
