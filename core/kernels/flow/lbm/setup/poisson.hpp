#pragma once

#include <vector>

#include "roil/flow/halo.hpp"

namespace roil::lbm {

/// Solves -∇²p = `values` in place by FFT, with the seven-point Laplacian. `values` are by the
/// slab's own cells. The solution has zero normal gradient at faces that aren't periodic, a mean of
/// zero, and the same bits on any number of ranks.
void solve_poisson(const flow::Halo& halo, std::vector<float>& values);

}  // namespace roil::lbm
