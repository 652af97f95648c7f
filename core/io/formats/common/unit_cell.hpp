#pragma once

// Periodic boxes as files state them: by lengths and angles, or by three edges in any orientation.

#include <array>

#include "roil/io/text/records.hpp"
#include "roil/model/box.hpp"
#include "roil/model/molecules/frame.hpp"

namespace roil {

/// The box of lengths in nm and angles in degrees. Fails at `location` if they make no cell.
Box box_from_cell(const TextLocation& location, Vec3d lengths, Vec3d angles);

/// The angles alpha, beta and gamma of a box, in degrees.
Vec3d cell_angles(const Box& box);

/// Gives `frame` the box of any three edges. The box and the atoms are rotated together until the
/// first edge lies along x and the second in the xy plane. Returns whether a rotation was needed.
bool set_box(const TextLocation& location, const std::array<Vec3d, 3>& edges, Periodic periodic,
             Frame& frame);

}  // namespace roil
