#pragma once

// What a wall that moves at u adds to a population that bounces off it: -6 w c·u (Ladd, J. Fluid
// Mech. 271, 285). The host evaluates these terms, and the device interpolates them in time.

#include <array>
#include <cmath>

#include "roil/flow/lbm/boundaries/link.hpp"
#include "roil/flow/lbm/fields/step_parameters.hpp"

namespace roil::lbm {

/// The host's record of a link whose wall moves. Its term is the sum of factor·u over the motions.
struct MovingLink {
  /// Where the link meets the wall.
  Vec3d point;
  Vec3d factor;
  /// Up to three walls meet in a corner. The entries that aren't needed are null.
  std::array<const Motion*, 3> motions{};
};

/// The terms on the device, by `Link::moving`.
struct MovingWalls {
  /// At the start of the present batch of steps, and at its end.
  const double* terms[2];
  /// Those of walls that move with the initial flow, from which the smooth start sets out.
  const double* initial_terms;
  double ramp_steps;
  /// One over the number of steps in a batch.
  double batches_per_step;

  template <class Real>
  struct Reflection {
    Real population;
    /// How far the smooth start has come, from 0 to 1, and while it lasts the link's initial term.
    double ramp = 1, initial_term = 0;
  };

  /// Adds the link's term, if it has one, to a population.
  template <class Real>
  ROIL_INLINE Reflection<Real> reflect(Real population, const Link& link,
                                       const StepParameters<Real>& params) const {
    if (link.moving == Link::at_rest) return {population};
    // A population meets the wall halfway through the step.
    const double late = (params.step_in_batch + 0.5) * batches_per_step;
    const double term = (1 - late) * terms[0][link.moving] + late * terms[1][link.moving];
    const double time = static_cast<double>(params.step()) + 0.5;
    if (time >= ramp_steps) return {population + Real(term)};
    // The ramp's slope is a raised cosine, which excites no sound wave whose period fits into the
    // ramp twice or more.
    constexpr float two_pi = 6.2831853F;
    const auto elapsed = static_cast<float>(time / ramp_steps);
    const double ramp = elapsed - std::sin(two_pi * elapsed) / two_pi;
    const double initial = initial_terms[link.moving];
    return {population + Real(ramp * term + (1 - ramp) * initial), ramp, initial};
  }
};

}  // namespace roil::lbm
