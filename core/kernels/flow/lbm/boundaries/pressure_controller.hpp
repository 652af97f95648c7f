#pragma once

#include <cmath>

#include "roil/device/portable.hpp"

namespace roil::lbm {

/// Steers one pressure at the boundary by the mass that the fluid loses in each step.
///
/// With absorbing outlets, that pressure is added to theirs, and lets out the sound waves that are
/// too long for any layer to damp. A plane wave leaves without an echo if p = c_s u, and its u is
/// the loss of mass over the outlets' area. An incompressible flow has no such loss.
///
/// In a domain with no outlet, the controller returns the mass that interpolated walls lose, which
/// is of the order of their error. The links of bodies and inlets add 6 w p, and a proportional-
/// integral law steers p until the loss and its sum are both zero.
struct PressureController {
  struct State {
    double pressure;
    /// In the present step.
    double mass_loss;
    /// With outlets, the slow part of the sound, which is left out. Without, the mass that is yet
    /// to be returned.
    double memory;
  };

  /// The pressure that answers a unit loss of mass per step. Zero turns the controller off.
  double gain;
  /// The fraction of the way to that pressure that one step goes.
  double rate;
  bool returns_mass;
  /// Sound of a lower angular frequency is left out.
  double cutoff_frequency;

  ROIL_INLINE State next(State now) const {
    if (returns_mass) {
      // A weight of rate / 4 for the integral damps the approach critically.
      const double owed = now.memory + now.mass_loss,
                   error = std::fma(rate / 4, owed, now.mass_loss);
      return {.pressure = std::fma(rate * gain, error, now.pressure), .memory = owed};
    }
    const double fast = std::fma(gain, now.mass_loss, -now.memory);
    const double error = std::fma(gain, now.mass_loss, -now.memory - now.pressure);
    return {.pressure = std::fma(rate, error, now.pressure),
            .memory = std::fma(cutoff_frequency, fast, now.memory)};
  }
};

}  // namespace roil::lbm
