#pragma once

// The part of `bodies` that gives a body its shape and its place.

#include <vector>

#include "roil/fluidsim/setup/setup.hpp"

namespace roil::fluidsim {

/// The keys of each kind of shape, and those that rotate and translate it.
std::vector<deck::Key> shape_keys();

/// The shape of the body `keys`, in lattice coordinates. The defects of a mesh become a warning.
fluid::Shape read_placed_shape(Setup& setup, const deck::Value& keys);

/// The `axis` of a rotation or of a spin. In a 2D flow it is z, and must be left out.
deck::Key rotation_axis_key();
Vec3d read_rotation_axis(const Domain& domain, const deck::Value& keys);

}  // namespace roil::fluidsim
