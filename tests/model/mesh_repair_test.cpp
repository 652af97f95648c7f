#include <random>

#include <gtest/gtest.h>

#include "model/bodies.hpp"
#include "roil/model/geometry/mesh/repair.hpp"

namespace roil::fluid {
namespace {

using Soup = std::vector<Corners>;

Soup soup_of(const std::vector<Shape>& shapes) {
  Soup soup;
  for (const Shape& shape : shapes) {
    for (const Corners& c : triangulate(shape, 32, 1)) soup.push_back(c);
  }
  return soup;
}

Corners flipped(const Corners& c) { return {c[0], c[2], c[1]}; }

Soup inside_out(Soup soup) {
  std::transform(soup.begin(), soup.end(), soup.begin(), flipped);
  return soup;
}

struct Repaired {
  explicit Repaired(const Soup& soup) {
    for (const Corners& c : soup) {
      const int first = static_cast<int>(mesh.points.size());
      mesh.points.insert(mesh.points.end(), c.begin(), c.end());
      mesh.triangles.push_back({first, first + 1, first + 2});
    }
    defects = repair_mesh(mesh);
  }

  Voxelization voxelized(bool inverted = false) const {
    return voxelize(closed_grid, {{mesh, inverted}});
  }

  Mesh mesh;
  MeshDefects defects;
};

void expect_as_clean(const Repaired& found, const Soup& clean, double tolerance = 1e-6) {
  expect_alike(closed_grid, found.voxelized(), Repaired(clean).voxelized(), tolerance);
}

TEST(MeshRepair, LeavesACleanMeshAsItIs) {
  const Soup soup = soup_of({ball});
  const Repaired clean(soup);
  EXPECT_EQ(clean.mesh.triangles.size(), soup.size());
  EXPECT_EQ(clean.mesh.points.size(), soup.size() / 2 + 2);
  const auto [duplicates, flips, holes, open] = clean.defects;
  EXPECT_EQ(duplicates + flips + holes + open, 0);
}

TEST(MeshRepair, OrientsFlippedTriangles) {
  const Soup clean = soup_of({ball});
  for (const std::size_t stride : {1, 2, 7}) {
    Soup soup = clean;
    for (std::size_t t = 0; t < soup.size(); t += stride) soup[t] = flipped(soup[t]);
    const Repaired repaired(soup);
    EXPECT_EQ(repaired.defects.flipped_triangles, (soup.size() + stride - 1) / stride);
    EXPECT_GT(volume_of(repaired.mesh), 0);
    expect_as_clean(repaired, clean);
  }
}

TEST(MeshRepair, DropsDuplicateAndDegenerateTriangles) {
  const Soup clean = soup_of({ball});
  for (const std::size_t stride : {1, 5}) {
    Soup soup = clean;
    for (std::size_t t = 0; t < clean.size(); t += stride) {
      soup.push_back(t % 2 == 0 ? clean[t] : flipped(clean[t]));
    }
    const std::size_t duplicates = soup.size() - clean.size();
    soup.push_back({clean[9][0], clean[9][0], clean[500][1]});
    const Repaired repaired(soup);
    EXPECT_EQ(repaired.defects.duplicate_triangles, duplicates);
    expect_as_clean(repaired, clean);
  }
}

TEST(MeshRepair, FillsTheHolesOfMissingTriangles) {
  const Soup clean = soup_of({ball});
  Soup soup;
  for (std::size_t t = 0; t < clean.size(); ++t) {
    if (t % 37 != 0) soup.push_back(clean[t]);
  }
  const Repaired repaired(soup);
  EXPECT_EQ(repaired.defects.filled_holes, clean.size() - soup.size());
  EXPECT_EQ(repaired.defects.open_edges, 0);
  expect_as_clean(repaired, clean);
}

TEST(MeshRepair, FillsAHoleOverTheEdgeOfACylinder) {
  const Soup clean = soup_of({Cylinder{{4.2, 10.6, 9.8}, {18.3, 10.6, 9.8}, 6.4}});
  Soup soup = clean;
  std::erase_if(soup, [](const Corners& c) {
    return norm((c[0] + c[1] + c[2]) / 3 - Vec3d{4.2, 10.6, 16.2}) < 1.3;
  });
  ASSERT_GT(clean.size() - soup.size(), 4);
  const Repaired repaired(soup);
  EXPECT_EQ(repaired.defects.open_edges, 0);
  EXPECT_TRUE(repaired.voxelized().solid == Repaired(clean).voxelized().solid);
}

TEST(MeshRepair, ABoxMayLoseAnyTriangleButNoWholeFace) {
  const Soup clean = soup_of({Box::between({4, 5, 6}, {16, 15, 14})});
  for (int lost = 0; lost < 12; ++lost) {
    SCOPED_TRACE(lost);
    Soup soup = clean;
    soup.erase(soup.begin() + lost);
    expect_as_clean(Repaired(soup), clean);
    soup.erase(soup.begin() + lost - lost % 2);
    EXPECT_THROW(Repaired(soup).voxelized(), OpenMeshError);
  }
}

TEST(MeshRepair, AllFaultsAtOnceAtRandom) {
  const Soup clean = soup_of({ball});
  const Voxelization expected = Repaired(clean).voxelized();
  for (int seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    Soup soup;
    for (const Corners& c : clean) {
      const int copies = random() % 50 == 0 ? 0 : random() % 20 == 0 ? 2 : 1;
      for (int k = 0; k < copies; ++k) soup.push_back(random() % 5 == 0 ? flipped(c) : c);
    }
    std::shuffle(soup.begin(), soup.end(), random);
    EXPECT_TRUE(Repaired(soup).voxelized().solid == expected.solid) << "seed " << seed;
  }
}

TEST(MeshRepair, StitchesCracksBetweenAllTriangles) {
  const Soup clean = soup_of({ball});
  for (const double width : {1e-6, 1e-5, 1e-4, 1e-3}) {
    SCOPED_TRACE(width);
    std::mt19937 random(3);
    std::uniform_real_distribution<double> error(-width, width);
    Soup soup = clean;
    for (Corners& c : soup) {
      for (Vec3d& point : c) point += {error(random), error(random), error(random)};
    }
    const Repaired repaired(soup);
    EXPECT_EQ(repaired.defects.open_edges, 0);
    EXPECT_TRUE(repaired.voxelized().solid == Repaired(clean).voxelized().solid);
  }
}

TEST(MeshRepair, ATJunctionIsNoHole) {
  const Soup clean = soup_of({Box::between({4.2, 5.3, 6.1}, {16.4, 15.7, 14.8})});
  Soup soup = clean;
  const auto [a, b, c] = soup[0];
  soup[0] = {a, (a + b) / 2, c};
  soup.push_back({(a + b) / 2, b, c});
  expect_as_clean(Repaired(soup), clean);
}

TEST(MeshRepair, PartsThatOverlapOrTouchAreOneBody) {
  const Box left = Box::between({4.2, 5.3, 6.1}, {10.4, 15.7, 14.8});
  const Soup whole = soup_of({Box::between({4.2, 5.3, 6.1}, {18.3, 15.7, 14.8})});
  for (const double start : {7.7, 10.4}) {
    SCOPED_TRACE(start);
    const Box right = Box::between({start, 5.3, 6.1}, {18.3, 15.7, 14.8});
    expect_as_clean(Repaired(soup_of({left, right})), whole, 1e-3);
    Soup soup = inside_out(soup_of({left}));
    for (const Corners& c : soup_of({right})) soup.push_back(c);
    expect_as_clean(Repaired(soup), whole, 1e-3);
  }
}

TEST(MeshRepair, ACavityStaysAndAPartWithinAnotherDoesNot) {
  const Sphere core{ball.centre, 3};
  Soup shell = inside_out(soup_of({core}));
  for (const Corners& c : soup_of({ball})) shell.push_back(c);
  const auto cells = [](const Soup& soup) { return solid_cells(Repaired(soup).voxelized()); };
  EXPECT_EQ(cells(shell), cells(soup_of({ball})) - cells(soup_of({core})));
  EXPECT_EQ(cells(inside_out(shell)), cells(shell));
  EXPECT_EQ(cells(soup_of({ball, core})), cells(soup_of({ball})));
}

TEST(OpenMeshes, MayBeOpenAtTheDomainsFaces) {
  const Soup tube = soup_of({Cylinder{{0, 10.6, 9.8}, {24, 10.6, 9.8}, 8.4}});
  Soup soup = tube;
  std::erase_if(soup, [](const Corners& c) { return c[0].x == c[1].x && c[1].x == c[2].x; });
  const Repaired pipe(soup);
  EXPECT_GT(pipe.defects.open_edges, 0);
  expect_alike(closed_grid, pipe.voxelized(true), Repaired(tube).voxelized(true), 1e-6);
}

TEST(OpenMeshes, ABowlIsRefusedWithAPointOnItsRim) {
  Soup soup = soup_of({ball});
  std::erase_if(soup, [](const Corners& c) { return c[0].z + c[1].z + c[2].z > 3 * 9.8; });
  try {
    voxelize(closed_grid, {{Sphere{{2, 2, 2}, 1}}, {Repaired(soup).mesh}});
    FAIL() << "accepted";
  } catch (const OpenMeshError& error) {
    EXPECT_EQ(error.body, 1);
    EXPECT_NEAR(error.point.z, 9.8, 1e-9);
    EXPECT_NEAR(norm(error.point - ball.centre), 6.4, 0.05);
  }
}

TEST(OpenMeshes, ASheetIsRefused) {
  const Corners sheet = {{{3, 3, 3}, {15, 4, 5}, {6, 17, 9}}};
  EXPECT_THROW(Repaired(Soup{sheet}).voxelized(), OpenMeshError);
}

}  // namespace
}  // namespace roil::fluid
