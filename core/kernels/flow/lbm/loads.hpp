#pragma once

#include <cmath>

#include "roil/device/portable.hpp"
#include "roil/flow/lbm/engine.hpp"
#include "roil/flow/lbm/lattice/stencil.hpp"

namespace roil::lbm {

/// From the point that a body's torque refers to, to the nearest image of `point`.
ROIL_INLINE Vec3d lever_arm(const Grid& grid, Vec3d centre, Vec3d point) {
  Vec3d arm = point - centre;
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.periodic[axis])
      arm[axis] -= grid.cells[axis] * std::rint(arm[axis] / grid.cells[axis]);
  }
  if (grid.flat) arm.z = 0;
  return arm;
}

/// Archimedes' force on each body. In a fluid at rest, a link of weight w exchanges a momentum of
/// 6 w p, with the pressure p where it meets the surface.
inline std::vector<Totals::Load> hydrostatic_loads(const Settings& settings, Lattice lattice) {
  if (settings.hydrostatic.acceleration == Vec3d{}) return {};
  std::vector<Totals::Load> loads(settings.bodies.size());
  for (const fluid::CutLink& link : settings.placement.links) {
    if (!lattice.has(link.step.as<int>())) continue;
    const Vec3d step = link.step.as<double>(), start = Grid::centre(link.cell);
    const double pressure = settings.hydrostatic.at(start + step * link.fraction);
    const Vec3d force = step * (6 * lattice.weight(link.step.as<int>()) * pressure);
    loads[link.body].force += force;
    loads[link.body].torque +=
        cross(lever_arm(settings.grid, settings.bodies[link.body].centre, start), force);
  }
  return loads;
}

}  // namespace roil::lbm
