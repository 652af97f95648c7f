#pragma once

// Keys that may be expressions, as functions on the lattice. The engine can't refuse a value, so
// each is tried here, at some `places` in lattice coordinates, and must be finite there.

#include <vector>

#include "roil/fluidsim/setup/setup.hpp"

namespace roil::fluidsim {

/// (The key's value - `base`) times `factor`.
lbm::Field<double> read_field(const Setup& setup, const deck::Value& value,
                              const std::vector<Vec3d>& places, double factor, double base = 0);

/// A list of velocities. It counts towards `Setup::top_speed`, and may be one of `Setup::drives`.
lbm::Motion read_motion(Setup& setup, const deck::Value& list, const std::vector<Vec3d>& places);

/// The highest speed along each axis, at `places` and over the run.
Vec3d note_speed(Setup& setup, const deck::Value& key, const lbm::Motion& motion,
                 const std::vector<Vec3d>& places);

}  // namespace roil::fluidsim
