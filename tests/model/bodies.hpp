#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <numeric>
#include <tuple>

#include <gtest/gtest.h>

#include "roil/model/geometry/voxelize/voxelize.hpp"
#include "support/meshes.hpp"

namespace roil::fluid {

constexpr Grid closed_grid{{24, 22, 20}, {false, false, false}, false};
constexpr Grid periodic_grid{{24, 22, 20}, {true, true, true}, false};
constexpr Grid flat_grid{{24, 22, 1}, {false, false, true}, true};
constexpr Sphere ball{{11.3, 10.6, 9.8}, 6.4};

inline std::int64_t solid_cells(const Voxelization& voxels) {
  const std::vector<std::int64_t> counts = voxels.solid.counts(max_bodies);
  return std::accumulate(counts.begin() + 1, counts.end(), std::int64_t{0});
}

/// Each link's fraction, by its cell's index and its step.
using Fractions = std::map<std::tuple<std::int64_t, int, int, int>, double>;

inline Fractions fractions_of(const Grid& grid, const Voxelization& voxels) {
  Fractions fractions;
  for (const auto& [cell, step, body, fraction] : voxels.links) {
    fractions[{grid.index(cell), step.x, step.y, step.z}] = fraction;
  }
  EXPECT_EQ(fractions.size(), voxels.links.size()) << "a link is there twice";
  return fractions;
}

/// The same cells and links, with fractions that agree within `tolerance`.
inline void expect_alike(const Grid& grid, const Voxelization& found, const Voxelization& expected,
                         double tolerance) {
  ASSERT_GT(expected.links.size(), 0);
  EXPECT_EQ(solid_cells(found), solid_cells(expected));
  EXPECT_TRUE(found.solid == expected.solid);
  ASSERT_EQ(found.links.size(), expected.links.size());
  const Fractions fractions = fractions_of(grid, found);
  double worst = 0;
  for (const auto& [link, fraction] : fractions_of(grid, expected)) {
    ASSERT_TRUE(fractions.contains(link));
    worst = std::max(worst, std::abs(fractions.at(link) - fraction));
  }
  EXPECT_LE(worst, tolerance);
}

}  // namespace roil::fluid
