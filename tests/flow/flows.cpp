#include "flow/flows.hpp"

#include "roil/model/geometry/voxelize/voxelize.hpp"

namespace roil::testing {

lbm::Settings periodic_flow(Vec3<int> cells, const lbm::Collision& collision, double viscosity) {
  return {{.grid = {cells, {true, true, true}, cells.z == 1}, .viscosity = viscosity}, collision};
}

void set_faces(lbm::Settings& settings, int axis, const lbm::Face& low, const lbm::Face& high) {
  settings.grid.periodic[axis] = false;
  settings.faces[2 * axis] = low;
  settings.faces[2 * axis + 1] = high;
}

lbm::Motion steady(Vec3d velocity) {
  return {[=](Vec3d /*point*/, double /*step*/) { return velocity; }};
}

lbm::Settings tunnel(Vec3<int> cells, const lbm::Collision& collision) {
  using Type = lbm::Face::Type;
  lbm::Settings settings = periodic_flow(cells, collision, 0.03);
  const lbm::Motion gusts{[](Vec3d /*point*/, double step) {
                            return Vec3d{0.05 + 0.01 * std::sin(step / 30), 0, 0};
                          },
                          true};
  set_faces(settings, 0, {Type::inlet, gusts}, {Type::outlet, {}, 1e-4, 5});
  set_faces(settings, 1, {Type::wall, steady({0.04, 0, 0})}, {Type::slip});
  const Vec3d centre = cells.as<double>() * 0.45;
  settings.placement = fluid::voxelize(settings.grid, {{fluid::Sphere{centre, 3.3}}});
  settings.bodies = {{{[=](Vec3d point, double /*step*/) {
                        return cross(Vec3d{0, 0, 0.005}, point - centre);
                      }},
                      centre}};
  settings.smagorinsky_constant = 0.15;
  settings.ramp_steps = 40;
  settings.scalars = {{.diffusivity = 0.02,
                       .initial = [](Vec3d /*point*/, double /*step*/) { return 0.0; },
                       .on_bodies = {1.0}},
                      {.diffusivity = 0.2,
                       .initial = [](Vec3d point, double /*step*/) { return point.y; },
                       .source = [](Vec3d point, double /*step*/) { return 1e-3 * point.x; },
                       .on_faces = {2.0}}};
  settings.buoyancy = {{0, 1e-4, 0}, 0};
  settings.tracers = {{{{2, 3, 0.5}, {cells.x - 1.5, 9, 0.5}}, 5, {0, -1e-4, 0}}};
  settings.keeps_means = settings.tracks_change = true;
  return settings;
}

std::unique_ptr<lbm::Engine> engine_after(std::int64_t steps, Device& device,
                                          const lbm::Settings& settings, lbm::Storage storage) {
  auto engine = lbm::Engine::create(device, settings, storage);
  engine->start();
  engine->advance(steps);
  return engine;
}

std::vector<lbm::CellValues> all_cells(lbm::Engine& engine, const lbm::Settings& settings) {
  return engine.read(fluid::Region{{}, settings.grid.cells});
}

}  // namespace roil::testing
