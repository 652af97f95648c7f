#pragma once

#include <vector>

#include "roil/md/forces/bonded/kernel_term.hpp"

namespace roil::md {

/// The patches of the periodic bicubic spline through a grid, in the order of its points.
std::vector<Patch<double>> cmap_patches(const CmapGrid& grid);

}  // namespace roil::md
