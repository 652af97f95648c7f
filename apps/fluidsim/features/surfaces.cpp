#include "roil/fluidsim/output/output_request.hpp"
#include "roil/fluidsim/output/probes.hpp"
#include "roil/model/geometry/voxelize/clipped_surface.hpp"

namespace roil::fluidsim {
namespace {

/// Of length one, from the triangles around each point by their areas.
std::vector<Vec3d> point_normals(const fluid::Mesh& mesh) {
  std::vector<Vec3d> normals(mesh.points.size());
  for (const auto& [a, b, c] : mesh.triangles) {
    const Vec3d area = cross(mesh.points[b] - mesh.points[a], mesh.points[c] - mesh.points[a]);
    for (const int corner : {a, b, c}) normals[corner] += area;
  }
  for (Vec3d& normal : normals) {
    if (norm(normal) > 0) normal = normal / norm(normal);
  }
  return normals;
}

/// The points of all bodies' surfaces.
struct Walls {
  explicit Walls(const Setup& source)
      : setup(source), probes(setup.domain.grid, setup.flow.placement) {}

  /// Adds a body's points here, and its geometry to `poly`.
  void add(int body, frames::PolyData& poly) {
    const fluid::Grid& grid = setup.domain.grid;
    fluid::Mesh mesh = clipped_surface(grid, setup.solids[body].shape);
    for (fluid::Mesh::Triangle& triangle : mesh.triangles) {
      if (setup.solids[body].inverted) std::swap(triangle[1], triangle[2]);
      for (const int corner : triangle) poly.triangles.push_back(poly.count + corner);
    }
    const std::vector<Vec3d> own = point_normals(mesh);
    normals.insert(normals.end(), own.begin(), own.end());
    for (std::size_t k = 0; k < own.size(); ++k) {
      const Vec3d point = mesh.points[k];
      append(poly.points, setup.domain.from_lattice(point));
      probes.add_surface_point({point.x, point.y, grid.flat ? 0.5 : point.z}, own[k]);
    }
    poly.count = std::ssize(normals);
    poly.labels["body"].resize(poly.count, body);
  }

  /// The pressure, and the viscous stress along the wall.
  frames::Values read(flow::Readout& engine) const {
    const std::vector<flow::CellValues> cells = engine.read(probes.cells());
    const double unit = setup.pressure_unit();
    frames::Values values(2);
    for (std::size_t point = 0; point < normals.size(); ++point) {
      const Vec3d n = normals[point];
      const double pressure = probes.at(point, [&](std::size_t k) { return cells[k].pressure; });
      const Vec3d strain = probes.at(point, [&](std::size_t k) {
        const auto& [x, y, z] = cells[k].gradient;
        return x * n.x + y * n.y + z * n.z + Vec3d{dot(x, n), dot(y, n), dot(z, n)};
      });
      values[0].push_back(static_cast<float>(setup.base_pressure + pressure * unit));
      append(values[1], (strain - n * dot(strain, n)) * (setup.flow.viscosity * unit));
    }
    return values;
  }

  const Setup& setup;
  Probes probes;
  std::vector<Vec3d> normals;  ///< Into the fluid.
};

}  // namespace

OutputRequest request_surfaces(const deck::Value& keys, const Setup& setup) {
  const auto walls = std::make_shared<Walls>(setup);
  frames::PolyData poly{};
  for (int body = 0; body < std::ssize(setup.bodies); ++body) walls->add(body, poly);
  if (poly.count == 0) keys.fail("there are no 'bodies' with a surface in the domain");
  return request_dataset(
      "surfaces", keys,
      {.geometry = std::move(poly), .arrays = {{"pressure", 1}, {"wall_shear", 3}}},
      [walls](flow::Readout& engine, std::int64_t) { return walls->read(engine); });
}

}  // namespace roil::fluidsim
