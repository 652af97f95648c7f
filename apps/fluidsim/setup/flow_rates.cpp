#include "roil/fluidsim/setup/flow_rates.hpp"

#include <cmath>
#include <numbers>

namespace roil::fluidsim {

FlowRate inlet_flow_rate(const Setup& setup, int face, double step) {
  const lbm::Face& inlet = setup.flow.faces[face];
  FlowRate rate;
  if (inlet.type != lbm::Face::Type::inlet || !inlet.motion.velocity) return rate;
  const int axis = face / 2;
  const double inwards = face % 2 ? -1 : 1;
  for_each_fluid_cell_on(setup, face, [&](Vec3<int> cell) {
    Vec3d on_face = fluid::Grid::centre(cell);
    on_face[axis] -= inwards / 2;
    const double speed = inwards * inlet.motion.velocity(on_face, step)[axis];
    rate.net += speed;
    rate.gross += std::abs(speed);
  });
  return rate;
}

std::vector<FlowRate> body_flow_rates(const Setup& setup, double step) {
  std::vector<FlowRate> rates(setup.bodies.size());
  for (const fluid::CutLink& link : setup.flow.placement.links) {
    const flow::Field<Vec3d>& velocity = setup.flow.bodies[link.body].motion.velocity;
    if (!velocity || norm_squared(link.step.as<int>()) != 1) continue;
    const Vec3d into_body = link.step.as<double>();
    const Vec3d wall_velocity = velocity(fluid::Grid::centre(link.cell) + into_body * 0.5, step);
    rates[link.body].net -= dot(into_body, wall_velocity);
    rates[link.body].gross += std::abs(dot(into_body, wall_velocity));
  }
  return rates;
}

std::vector<double> flow_rate_steps(const Setup& setup, bool time_dependent) {
  constexpr int count = 17;
  std::vector<double> steps = {0};
  // Multiples of the golden ratio fall into step with no oscillation.
  for (int k = 1; time_dependent && k < count; ++k)
    steps.push_back(setup.run_length() * std::fmod(k * std::numbers::phi, 1.0));
  return steps;
}

}  // namespace roil::fluidsim
