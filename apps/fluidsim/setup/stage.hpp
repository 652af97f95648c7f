#pragma once

// The plain description of one stage of a flow. Times are in the solver's unit, unless a member
// says otherwise.

#include <cstdint>
#include <optional>
#include <vector>

#include "roil/io/deck_value.hpp"

namespace roil::fluidsim {

/// The CFL number of an adaptive spectral step, unless the stage gives one.
inline constexpr double default_cfl = 0.5;

/// The error that one adaptive step may have at the default CFL number, relative to the field. The
/// error of a thousand steps is then below 1e-4.
inline constexpr double step_error_tolerance = 5e-8;

/// A number of steps, or a time. The other member is zero.
struct Interval {
  std::int64_t steps = 0;
  double time = 0;
};

/// When a stage with `until_steady` may end.
struct SteadyCriterion {
  /// The velocity, a scalar, or a scalar's fluxes through walls.
  struct Field {
    /// What the tolerance is relative to. Zero stands for the field's largest magnitude so far.
    double scale;
    /// The time in which diffusion lowers the field's slowest mode by a factor e.
    double diffusion_time;
  };

  const deck::Value* keys;
  double tolerance;
  /// In the order in which the solver measures their changes.
  std::vector<Field> fields;
  /// The shortest time between two comparisons, and what that would be without `over`.
  double min_interval, default_interval;
  /// The relative change that even a steady flow shows, from rounding and from errors of steps.
  double noise;
  /// The spectral solver compares only after multiples of this number of steps.
  std::int64_t step_multiple = 1;
};

struct Stage {
  /// The length, as the deck gives it: a time is in the deck's unit.
  Interval length;
  /// For the spectral solver: a fixed step, or else the CFL number that limits adaptive steps.
  std::optional<double> timestep;
  double cfl = default_cfl;
  std::optional<SteadyCriterion> until_steady;
};

}  // namespace roil::fluidsim
