// `output.surfaces`: the bodies' surfaces, with the pressure and the wall shear stress on them.

#include <cstdint>
#include <memory>
#include <utility>

#include "roil/driver/deck/common_keys.hpp"
#include "roil/fluidsim/features/features.hpp"
#include "roil/fluidsim/output/level_probes.hpp"
#include "roil/model/geometry/triangle.hpp"
#include "roil/model/geometry/voxelize/clipped_surface.hpp"

namespace roil::fluidsim {
namespace {

deck::Key surfaces_key() {
  return deck::record("surfaces", "the bodies with their loads",
                      {driver::every_key(), driver::format_key()})
      .optional();
}

/// A probe and a normal at each point of all bodies' surfaces.
struct BodySurfaces {
  explicit BodySurfaces(const Setup& source) : setup(source), probes(setup.flow) {}

  /// Adds the probes for a body's points, and appends its points and triangles to `poly`.
  void add(int body, frames::PolyData& poly) {
    const fluid::Grid& grid = setup.domain.grid;
    // The triangles are as fine as the cells around the body.
    const fluid::LevelBox box = setup.flow.boxes()[setup.bodies[body].enclosing_box];
    fluid::Mesh mesh =
        clipped_surface(box.grid, transformed(setup.solids[body].shape, box.from_domain()));
    for (fluid::Mesh::Triangle& triangle : mesh.triangles) {
      if (setup.solids[body].inverted) std::swap(triangle[1], triangle[2]);
      for (const int corner : triangle) poly.triangles.push_back(poly.count + corner);
    }
    const std::vector<Vec3d> body_normals = vertex_normals(mesh);
    normals.insert(normals.end(), body_normals.begin(), body_normals.end());
    for (std::size_t k = 0; k < body_normals.size(); ++k) {
      const Vec3d point = box.to_domain(mesh.points[k]);
      append_components(poly.points, setup.domain.from_lattice(point));
      probes.add_surface_point({point.x, point.y, grid.flat ? 0.5 : point.z}, body_normals[k]);
    }
    poly.count = std::ssize(normals);
    poly.labels["body"].resize(poly.count, body);
  }

  /// The pressure, and the wall shear stress: the tangential part of nu (grad u + grad u^T) n.
  frames::Values read(flow::Readout& engine) const {
    const auto cells =
        probes.read([&](int box, const auto& list) { return engine.of_box(box).read(list); });
    const double unit = setup.pressure_unit();
    frames::Values values(2);
    for (std::size_t point = 0; point < normals.size(); ++point) {
      const Vec3d n = normals[point];
      const double pressure =
          probes.interpolate(point, [&](int box, std::size_t k) { return cells[box][k].pressure; });
      const Vec3d strain = probes.interpolate(point, [&](int box, std::size_t k) {
        const auto& [x, y, z] = cells[box][k].gradient;
        return x * n.x + y * n.y + z * n.z + Vec3d{dot(x, n), dot(y, n), dot(z, n)};
      });
      values[0].push_back(static_cast<float>(setup.pressure_offset + pressure * unit));
      append_components(values[1], (strain - n * dot(strain, n)) * (setup.flow.viscosity * unit));
    }
    return values;
  }

  const Setup& setup;
  LevelProbes probes;
  std::vector<Vec3d> normals;  ///< They point into the fluid.
};

OutputRequest request_surfaces(const deck::Value& keys, const Setup& setup) {
  const auto surfaces = std::make_shared<BodySurfaces>(setup);
  frames::PolyData poly{};
  for (int body = 0; body < std::ssize(setup.bodies); ++body) surfaces->add(body, poly);
  if (poly.count == 0) keys.fail("there are no 'bodies' with a surface in the domain");
  return request_dataset(
      "surfaces", keys,
      {.geometry = std::move(poly), .arrays = {{"pressure", 1}, {"wall_shear", 3}}},
      [surfaces](flow::Readout& engine, std::int64_t) { return surfaces->read(engine); });
}

void add_surface_output(Setup& setup, OutputRequests& requests) {
  if (const deck::Value* keys = setup.deck["output"].find("surfaces"))
    requests.push_back(request_surfaces(*keys, setup));
}

}  // namespace

Feature surfaces_feature() {
  return {.keys = {.output = {surfaces_key()}}, .add_outputs = add_surface_output};
}

}  // namespace roil::fluidsim
