#include <cmath>
#include <functional>
#include <numbers>

#include <gtest/gtest.h>

#include "model/bodies.hpp"
#include "roil/model/geometry/voxelize/clipped_surface.hpp"

namespace roil::fluid {
namespace {

using std::numbers::pi;
using Inside = std::function<bool(Vec3d)>;

/// Compares with the definition: each cell by its centre, and each wall distance by bisection.
void expect_voxelized_as(const Grid& grid, const Solid& solid, const Inside& inside) {
  const Voxelization voxels = voxelize(grid, {solid});
  Fractions fractions = fractions_of(grid, voxels);
  int checked = 0;
  for (std::int64_t index = 0; index < grid.size(); ++index) {
    const Vec3<int> cell = grid.cell(index);
    const Vec3d from = Grid::centre(cell);
    ASSERT_EQ(voxels.solid[index] != 0, inside(from)) << "cell " << index;
    for (int code = 0; code < 27 && !inside(from); ++code) {
      const Vec3<int> step = {code % 3 - 1, code / 3 % 3 - 1, code / 9 - 1};
      if ((grid.flat && step.z != 0) || !grid.contains(grid.wrap(cell + step))) continue;
      const auto is_inside = [&](double part) { return inside(from + step.as<double>() * part); };
      if (!is_inside(1)) continue;
      double low = 0, high = 1;
      while (high - low > 1e-7) (is_inside((low + high) / 2) ? high : low) = (low + high) / 2;
      const auto link = fractions.extract({index, step.x, step.y, step.z});
      ASSERT_FALSE(link.empty()) << "cell " << index << ", step " << code;
      ASSERT_NEAR(link.mapped(), low, 1e-3) << "cell " << index << ", step " << code;
      ++checked;
    }
  }
  EXPECT_GT(checked, 20);
  for (const auto& [link, fraction] : fractions) {
    const auto [index, x, y, z] = link;
    const Vec3d step = Vec3<int>{x, y, z}.as<double>();
    const Vec3d wall = Grid::centre(grid.cell(index)) + step * fraction;
    EXPECT_TRUE(inside(wall + step * 1e-5) || inside(wall + step * 1e-3)) << "cell " << index;
  }
}

Box tilted_box() {
  return std::get<Box>(transformed(Box::between({5.2, 6.1, 7.3}, {18.4, 14.9, 12.2}),
                                   Transform::rotation({1, 2, 3}, 0.7, {12, 11, 10})));
}

bool is_in_box(const Box& box, Vec3d point) {
  return std::all_of(box.half_edges.begin(), box.half_edges.end(), [&](Vec3d half) {
    return std::abs(dot(point - box.centre, half)) < norm_squared(half);
  });
}

TEST(Transform, TurnsByTheRightHandAndComposesInOrder) {
  const Transform turn = Transform::rotation({0, 0, 5}, pi / 2, {1, 0, 0});
  EXPECT_LT(norm(turn({2, 0, 3}) - Vec3d{1, 1, 3}), 1e-14);
  const Transform all = Transform::scaling(2).then(turn).then(Transform::translation({0, 0, 1}));
  const auto sphere = std::get<Sphere>(transformed(Sphere{{1, 0, 0}, 3}, all));
  EXPECT_LT(norm(sphere.centre - Vec3d{1, 1, 1}), 1e-14);
  EXPECT_DOUBLE_EQ(sphere.radius, 6);
}

TEST(Bounds, AreThoseOfAFineMeshOfTheShape) {
  for (const Shape& shape :
       std::vector<Shape>{ball, Cylinder{{1, 2, 3}, {4, 0, 7}, 1.5}, tilted_box()}) {
    const Bounds exact = bounds(shape), meshed = bounds(mesh_of(shape, 256).points);
    EXPECT_LT(norm(exact.min - meshed.min) + norm(exact.max - meshed.max), 1e-3);
  }
}

TEST(Voxelize, ASphere) {
  expect_voxelized_as(closed_grid, {ball},
                      [](Vec3d p) { return norm(p - ball.centre) < ball.radius; });
}

TEST(Voxelize, ASlantedCylinderThatLeavesTheDomain) {
  const Cylinder rod{{-3.1, 2.2, 4.3}, {17.7, 15.4, 12.9}, 3.7};
  const Vec3d axis = (rod.to - rod.from) / norm(rod.to - rod.from);
  expect_voxelized_as(closed_grid, {rod}, [&](Vec3d p) {
    return dot(p - rod.from, axis) > 0 && dot(p - rod.to, axis) < 0 &&
           norm(cross(p - rod.from, axis)) < rod.radius;
  });
}

TEST(Voxelize, ATiltedBoxAndItsMesh) {
  const Box box = tilted_box();
  expect_voxelized_as(closed_grid, {box}, [&](Vec3d p) { return is_in_box(box, p); });
  expect_alike(closed_grid, voxelize(closed_grid, {{mesh_of(box)}}), voxelize(closed_grid, {{box}}),
               1e-5);
}

TEST(Voxelize, ASphereAcrossAPeriodicCorner) {
  const Sphere sphere{{1.2, 20.7, -0.4}, 5.3};
  expect_voxelized_as(periodic_grid, {sphere}, [&](Vec3d p) {
    p -= sphere.centre;
    return std::hypot(std::remainder(p.x, 24), std::remainder(p.y, 22), std::remainder(p.z, 20)) <
           sphere.radius;
  });
}

TEST(Voxelize, APeriodicPipeHasNoEnds) {
  const Grid grid{{4, 22, 20}, {true, false, false}, false};
  for (const double beyond : {0.0, 1.3, 100.0}) {
    SCOPED_TRACE(beyond);
    expect_voxelized_as(grid, {Cylinder{{-beyond, 11.2, 9.9}, {4 + beyond, 11.2, 9.9}, 8.3}, true},
                        [](Vec3d p) { return std::hypot(p.y - 11.2, p.z - 9.9) > 8.3; });
  }
}

TEST(Voxelize, ARodThatSpansAPeriodHasNoEnds) {
  expect_voxelized_as(periodic_grid, {Cylinder{{11.2, 9.9, 0}, {11.2, 9.9, 20}, 4.3}},
                      [](Vec3d p) { return std::hypot(p.x - 11.2, p.y - 9.9) < 4.3; });
}

TEST(Voxelize, InAFlatGridASphereIsADiscAndAMeshIsCut) {
  expect_voxelized_as(flat_grid, {ball},
                      [](Vec3d p) { return std::hypot(p.x - 11.3, p.y - 10.6) < 6.4; });
  const auto box = std::get<Box>(transformed(tilted_box(), Transform::translation({0, 0, -9})));
  expect_voxelized_as(flat_grid, {mesh_of(box)}, [&](Vec3d p) { return is_in_box(box, p); });
}

TEST(Voxelize, AMeshThatStartsOrEndsInAFlatGridsPlaneIsCutToo) {
  const auto prism = [](double from, double to) {
    return voxelize(flat_grid, {{mesh_of(Box::between({5.2, 6.1, from}, {18.4, 14.9, to}))}});
  };
  expect_alike(flat_grid, prism(0.5, 7), prism(-3, 7), 1e-6);
  expect_alike(flat_grid, prism(-3, 0.5), prism(-3, 7), 1e-6);
}

TEST(Voxelize, FacesAndEdgesOnGridLinesGiveTheBoxsCells) {
  // Through the corners of cells, and then through their centres, which count as solid.
  for (const auto& [shift, cells] : {std::pair{0.0, 8 * 8 * 8}, {0.5, 9 * 9 * 9}}) {
    const Vec3d corner = Vec3d{4, 5, 6} + Vec3d{1, 1, 1} * shift;
    const Box box = Box::between(corner, corner + Vec3d{8, 8, 8});
    const Voxelization voxels = voxelize(closed_grid, {{mesh_of(box)}});
    EXPECT_EQ(solid_cells(voxels), cells);
    expect_alike(closed_grid, voxels, voxelize(closed_grid, {{box}}), 1e-5);
    for (const CutLink& link : voxels.links) {
      ASSERT_NEAR(link.fraction, 0.5 + shift, 1e-3);
      ASSERT_EQ(voxels.solid[closed_grid.index(link.cell + link.step.as<int>())], 1);
    }
  }
}

TEST(Voxelize, AnOctahedronWithItsCornersOnCentresIsSymmetric) {
  const Vec3<int> middle = {11, 10, 9};
  const Voxelization voxels =
      voxelize(closed_grid, {{mesh_of(Sphere{Grid::centre(middle), 6}, 4)}});
  for (std::int64_t index = 0; index < closed_grid.size(); ++index) {
    const Vec3<int> d = closed_grid.cell(index) - middle;
    ASSERT_EQ(voxels.solid[index], std::abs(d.x) + std::abs(d.y) + std::abs(d.z) <= 6);
  }
}

TEST(Voxelize, APlateThinnerThanACellStopsEveryLinkThroughIt) {
  const Voxelization voxels = voxelize(closed_grid, {{Box::between({9.8, -5, -5}, {9.9, 30, 30})}});
  const VoxelCounts counts = count_by_body(voxels, 1)[0];
  EXPECT_EQ(counts.cells, 0);
  EXPECT_EQ(counts.links, 2 * (3 * 22 - 2) * (3 * 20 - 2));
  for (const CutLink& link : voxels.links) {
    ASSERT_NEAR(link.fraction, link.step.x > 0 ? 0.3 : 0.6, 1e-6);
  }
}

TEST(Voxelize, TheFirstBodyHasTheCellsThatTwoShare) {
  const Box first = Box::between({2, 2, 2}, {10, 10, 10});
  const std::vector<VoxelCounts> found =
      count_by_body(voxelize(closed_grid, {{first},
                                           {Box::between({6, 2, 2}, {12, 10, 10})},
                                           {Sphere{first.centre, 2}},
                                           {Sphere{{90, 0, 0}, 3}}}),
                    4);
  EXPECT_EQ(found[0].cells, 8 * 8 * 8);
  EXPECT_EQ(found[1].cells, 2 * 8 * 8);
  EXPECT_EQ(found[2].cells + found[2].links, 0);
  EXPECT_EQ(found[3].cells + found[3].links, 0);
}

TEST(FrontalArea, OfShapesAndMeshes) {
  const Vec3d along_x = {3, 0, 0};
  EXPECT_DOUBLE_EQ(frontal_area(closed_grid, ball, along_x), pi * 6.4 * 6.4);
  EXPECT_DOUBLE_EQ(frontal_area(flat_grid, ball, along_x), 2 * 6.4);
  EXPECT_NEAR(frontal_area(closed_grid, mesh_of(ball, 256), {1, 2, 3}), pi * 6.4 * 6.4, 0.03);
  const Box cube = Box::between({4, 4, 4}, {14, 14, 14});
  EXPECT_NEAR(frontal_area(closed_grid, cube, along_x), 100, 1e-9);
  EXPECT_NEAR(frontal_area(closed_grid, cube, {1, 1, 1}), 100 * std::sqrt(3), 0.1);
  EXPECT_NEAR(frontal_area(flat_grid, Box::between({4, 4, 0}, {9, 14, 1}), along_x), 10, 1e-9);
}

TEST(FrontalArea, CountsOnlyWhatIsInTheDomain) {
  const Cylinder post{{12, 11, -50}, {12, 11, 50}, 3};
  EXPECT_NEAR(frontal_area(closed_grid, post, {1, 0, 0}), 6 * 20, 0.01);
  EXPECT_NEAR(frontal_area(periodic_grid, post, {1, 0, 0}), 6 * 20, 0.01);
  EXPECT_NEAR(frontal_area(closed_grid, Sphere{{12, 11, 0}, 6}, {1, 0, 0}), pi * 18, 0.02);
}

TEST(ClippedSurface, FacesOutwardsAndHasShortEdges) {
  const Mesh mesh = clipped_surface(closed_grid, tilted_box());
  EXPECT_NEAR(volume_of(mesh), 13.2 * 8.8 * 4.9, 1e-6);
  for (const Corners& c : triangulate(mesh, 0, 0)) {
    ASSERT_LE(std::max({norm(c[1] - c[0]), norm(c[2] - c[1]), norm(c[0] - c[2])}), 2 + 1e-9);
  }
  EXPECT_NEAR(surface_area(clipped_surface(closed_grid, ball)) / (4 * pi * 6.4 * 6.4), 1, 0.003);
}

TEST(ClippedSurface, InAFlatGridIsABandThatFacesOutwards) {
  const Mesh band = clipped_surface(flat_grid, ball);
  EXPECT_NEAR(surface_area(band) / (2 * pi * 6.4), 1, 0.001);
  for (const Corners& c : triangulate(band, 0, 0)) {
    ASSERT_GT(dot(area_vector(c), c[0] - ball.centre), 0);
  }
}

}  // namespace
}  // namespace roil::fluid
