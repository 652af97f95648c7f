#pragma once

#include <vector>

#include "roil/flow/halo.hpp"

namespace roil::lbm {

/// Replaces the values in a slab's own cells with the field whose Laplacian is their negative. That
/// has no slope at faces, a mean of zero, and the same bits on any number of ranks.
void solve_poisson(const flow::Halo& halo, std::vector<float>& values);

}  // namespace roil::lbm
