// Checks that the lattice's weakly compressible fluid can stand for the deck's incompressible one.

#include <algorithm>
#include <cmath>

#include "roil/fluidsim/features/features.hpp"
#include "roil/fluidsim/setup/advice.hpp"
#include "roil/fluidsim/setup/flow_rates.hpp"
#include "roil/fluidsim/setup/step_limits.hpp"

namespace roil::fluidsim {
namespace {

/// A time step is warned of, or refused, if a limit's `ratio` is below these.
constexpr double warned_step_ratio = 0.45, refused_step_ratio = 0.2;

/// Throws InputError if there is no outlet, and inlets or surfaces bring in or take out fluid.
void require_mass_balance(const Setup& setup) {
  const auto is_outlet = [](const lbm::Face& face) { return face.type == lbm::Face::Type::outlet; };
  if (std::ranges::any_of(setup.flow.faces, is_outlet)) return;
  double imbalance = 0, gross = 0, largest_rate = 0;
  const deck::Value* largest_source = nullptr;
  for (const double step : flow_rate_steps(setup, !setup.time_varying.empty())) {
    FlowRate sum;
    const auto add = [&](FlowRate rate, const deck::Value& key) {
      sum = {sum.net + rate.net, sum.gross + rate.gross};
      if (std::abs(rate.net) > largest_rate)
        largest_rate = std::abs(rate.net), largest_source = &key;
    };
    for (int face = 0; face < 6; ++face)
      add(inlet_flow_rate(setup, face, step), setup.face_keys(face));
    const std::vector<FlowRate> surfaces = body_flow_rates(setup, step);
    for (std::size_t body = 0; body < surfaces.size(); ++body)
      add(surfaces[body], *setup.bodies[body].keys);
    imbalance = std::max(imbalance, std::abs(sum.net));
    gross = std::max(gross, sum.gross);
  }
  // Profiles that balance exactly do so only roughly on the grid. The engine corrects the rest.
  if (imbalance <= 0.02 * gross + 1e-9 * setup.max_prescribed_speed) return;
  largest_source->fail(
      "what flows in can't leave, or the reverse, and the fluid is incompressible; make another "
      "face an outlet, as in 'x+: outlet'");
}

void enable_mass_conservation(Setup& setup) { setup.flow.conserves_mass = !setup.is_legacy; }

void check_compressibility(const Setup& setup, Warnings& warnings) {
  if (!setup.is_legacy) require_mass_balance(setup);
  for (const StepLimit& limit : compressibility_limits(setup)) {
    const std::string message = limit.effect + "; " + advise_automatic_timestep(setup);
    if (limit.ratio < refused_step_ratio && !setup.is_legacy) limit.key->fail(message);
    if (limit.ratio < warned_step_ratio) warnings.push_back(limit.key->located(message));
  }
}

}  // namespace

Feature compressibility_feature() {
  return {.only_for = SolverType::lattice,
          .read = enable_mass_conservation,
          .check = check_compressibility};
}

}  // namespace roil::fluidsim
