// The part of a uniform force that pressure alone balances, as in a tank under gravity. That part
// moves nothing and would only compress the lattice's fluid, so it is taken off the lattice and
// added to the pressures that are written.

#include "roil/fluidsim/features/features.hpp"

namespace roil::fluidsim {
namespace {

/// Relative to the reference temperature of buoyancy.
double mean_initial_temperature(const Setup& setup) {
  const std::vector<Vec3d> points = setup.domain.sample_points();
  double sum = 0;
  for (const Vec3d point : points) sum += setup.flow.scalars[0].initial(point, 0);
  return sum / static_cast<double>(points.size());
}

void subtract_hydrostatic_force(Setup& setup) {
  lbm::Settings& flow = setup.flow;
  const double mean = flow.buoyancy ? mean_initial_temperature(setup) : 0;
  const Vec3d uniform =
      flow.acceleration + (flow.buoyancy ? flow.buoyancy->acceleration * mean : Vec3d{});
  lbm::Hydrostatic& balanced = setup.hydrostatic = {.origin = setup.domain.bounds().centre()};
  std::vector<int> outlets;
  for (int face = 0; face < 6; ++face) {
    if (flow.faces[face].type == lbm::Face::Type::outlet) outlets.push_back(face);
  }
  // With several outlets, each has a uniform pressure, and the force drives a flow between them.
  // A single outlet is hydrostatic, and has its given pressure at its centre.
  for (int axis = 0; axis < 3 && outlets.size() <= 1; ++axis) {
    if (!flow.grid.periodic[axis]) balanced.acceleration[axis] = uniform[axis];
    if (!outlets.empty() && outlets[0] / 2 == axis)
      balanced.origin[axis] = outlets[0] % 2 * flow.grid.cells[axis];
  }
  if (setup.is_legacy) return;
  flow.hydrostatic = balanced;
  flow.acceleration = uniform - balanced.acceleration;
  if (flow.buoyancy) flow.buoyancy->reference = mean;
}

}  // namespace

Feature hydrostatics_feature() {
  return {.only_for = SolverType::lattice, .read_conditions = subtract_hydrostatic_force};
}

}  // namespace roil::fluidsim
