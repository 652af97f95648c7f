// The part of a uniform force that pressure alone balances, as in a tank under gravity.

#include "roil/fluidsim/setup/setup.hpp"

namespace roil::fluidsim {
namespace {

/// As an excess over the reference of buoyancy.
double mean_initial_temperature(const Setup& setup) {
  const std::vector<Vec3d> places = setup.domain.spread();
  double sum = 0;
  for (const Vec3d place : places) sum += setup.flow.scalars[0].initial(place, 0);
  return sum / static_cast<double>(places.size());
}

}  // namespace

void take_out_weight(Setup& setup) {
  lbm::Settings& flow = setup.flow;
  const double mean = flow.buoyancy ? mean_initial_temperature(setup) : 0;
  const Vec3d uniform =
      flow.acceleration + (flow.buoyancy ? flow.buoyancy->acceleration * mean : Vec3d{});
  lbm::Hydrostatic& weight = setup.hydrostatic = {.origin = setup.domain.bounds().centre()};
  std::vector<int> outlets;
  for (int face = 0; face < 6; ++face) {
    if (flow.faces[face].type == lbm::Face::Type::outlet) outlets.push_back(face);
  }
  // Several outlets each have a uniform pressure, so that the force drives a flow between them. A
  // lone one has its pressure at its middle.
  for (int axis = 0; axis < 3 && outlets.size() <= 1; ++axis) {
    if (!flow.grid.periodic[axis]) weight.acceleration[axis] = uniform[axis];
    if (!outlets.empty() && outlets[0] / 2 == axis)
      weight.origin[axis] = outlets[0] % 2 * flow.grid.cells[axis];
  }
  if (setup.is_legacy) return;
  flow.hydrostatic = weight;
  flow.acceleration = uniform - weight.acceleration;
  if (flow.buoyancy) flow.buoyancy->reference = mean;
}

}  // namespace roil::fluidsim
