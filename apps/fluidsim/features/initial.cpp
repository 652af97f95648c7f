// The initial velocity: expressions in x, y and z, or a random field with a given spectrum.

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "roil/fluidsim/features/features.hpp"
#include "roil/fluidsim/setup/expressions.hpp"

namespace roil::fluidsim {
namespace {

deck::Key initial_key() {
  return deck::record(
      "initial", "the state at the start",
      {velocity_key("xyz", "the velocity at the start")
           .about("It is zero by default. On the lattice it gets the pressure and the "
                  "stress that belong to it. The spectral solver removes its divergence, "
                  "and warns if it has any or if it differs between opposite faces.")
           .optional(),
       deck::record("spectrum", "a random velocity",
                    {deck::quantity("energy", "m^2/s^2", "its kinetic energy per mass").positive(),
                     wavenumber_key("peak", "the wavenumber with the most").positive()})
           .about("For the spectral solver. Its spectrum goes as k⁴ exp(−2k²/`peak`²). A "
                  "`seed` gives the same flow on any grid that resolves it.")
           .optional()
           .not_with("velocity")});
}

void read_initial_spectrum(Setup& setup, const deck::Value& keys) {
  const spectral::Modes modes = setup.modes();
  const double length = setup.domain.spacing, peak = keys["peak"].number * length;
  const double lowest = spectral::Shells(modes).width, highest = modes.highest_wavenumber();
  if (peak < lowest / 2 || peak > highest) {
    keys["peak"].fail(fmt::format("must be among the grid's wavenumbers, from {:.6g} to {:.6g}",
                                  lowest / length, highest / length));
  }
  setup.spectral->initial_modes = spectral::random_velocity(
      modes, keys["energy"].number / (length * length), peak, setup.deck["seed"].integer);
}

/// Warns of a velocity that has a divergence or is not periodic. Finite differences at sample
/// points are used, so that `fluidsim check` needs no Fourier transform.
void check_spectral_velocity(Setup& setup, const deck::Value& key) {
  const Domain& domain = setup.domain;
  const flow::Field<Vec3d>& velocity = setup.flow.initial_velocity;
  if (!velocity) return;
  double divergence = 0, gradient = 0, jump = 0;
  for (const Vec3d point : domain.sample_points()) {
    double sum = 0;
    for (int axis = 0; axis < domain.dimensions(); ++axis) {
      const auto at = [&](double coordinate) {
        Vec3d moved = point;
        moved[axis] = coordinate;
        return velocity(moved, 0);
      };
      constexpr double delta = 1e-3;
      const Vec3d slope =
          (at(point[axis] + delta) - at(point[axis] - delta)) / (2 * delta * domain.aspect[axis]);
      sum += slope[axis];
      gradient += norm_squared(slope);
      if (point[axis] < 1) jump = std::max(jump, norm(at(domain.grid.cells[axis]) - at(0)));
    }
    divergence += sum * sum;
  }
  if (divergence > 1e-8 * gradient) {
    setup.warnings.push_back(key.located(fmt::format(
        "has a divergence of {:.2g}% of its gradient, and only the part without one is kept",
        100 * std::sqrt(divergence / gradient))));
  }
  if (jump > 1e-3 * setup.max_prescribed_speed) {
    setup.warnings.push_back(
        key.located("differs between opposite faces, and the jump will ring through the box"));
  }
}

void check_initial_keys(const deck::Deck& deck) {
  require_spectral(deck, find_in(deck, "initial", "spectrum"));
}

void read_random_velocity(Setup& setup) {
  const deck::Value* spectrum = find_in(setup.deck, "initial", "spectrum");
  if (!spectrum) return;
  read_initial_spectrum(setup, *spectrum);
  setup.uses_seed = true;
}

void read_initial_velocity(Setup& setup) {
  if (const deck::Value* velocity = find_in(setup.deck, "initial", "velocity"))
    setup.flow.initial_velocity =
        read_motion(setup, *velocity, setup.domain.sample_points()).velocity;
}

void check_initial_velocity(Setup& setup) {
  const deck::Value* velocity = find_in(setup.deck, "initial", "velocity");
  if (velocity && setup.spectral) check_spectral_velocity(setup, *velocity);
}

}  // namespace

Feature initial_feature() {
  return {.keys = {.top = {initial_key().optional().not_with("start_from")}},
          .check_keys = check_initial_keys,
          .read = read_random_velocity,
          .read_conditions = read_initial_velocity,
          .complete = check_initial_velocity};
}

}  // namespace roil::fluidsim
