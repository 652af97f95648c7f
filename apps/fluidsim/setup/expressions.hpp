#pragma once

// Keys that may be expressions in x, y, z and t, as functions in the solver's units. An engine
// can't refuse a value, so each expression is tried here, and must be finite at the given `points`
// throughout the run. The points are in lattice coordinates.

#include <vector>

#include "roil/fluidsim/setup/setup.hpp"

namespace roil::fluidsim {

/// The field (`value` - `offset`) * `factor`.
flow::Field<double> read_field(const Setup& setup, const deck::Value& value,
                               const std::vector<Vec3d>& points, double factor, double offset = 0);

/// Reads the components of a velocity, and calls `record_speed`. A velocity that depends on time is
/// added to `Setup::time_varying`.
lbm::Motion read_motion(Setup& setup, const deck::Value& list, const std::vector<Vec3d>& points);

/// Raises `Setup::max_prescribed_speed` to the motion's highest speed at `points` during the run.
/// Returns the largest magnitude of each component.
Vec3d record_speed(Setup& setup, const deck::Value& key, const lbm::Motion& motion,
                   const std::vector<Vec3d>& points);

}  // namespace roil::fluidsim
