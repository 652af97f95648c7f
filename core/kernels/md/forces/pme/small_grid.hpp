#pragma once

#include "roil/device/fft/fft.hpp"
#include "roil/md/forces/pme/influence.hpp"

namespace roil::md {

/// Whether `solve_small_grid` takes a grid of this size, whose z is a multiple of four.
bool is_small_grid(Vec3<int> size);

/// Turns the charge grid into the potential on the GPU, and clears the charges. A small grid's time
/// goes into starting kernels, and this takes three where cuFFT and a solve kernel take seven. All
/// three arrays have at least the grid's bytes.
void solve_small_grid(Stream& stream, const Influence<float>& influence, float* charges,
                      Complex<float>* work, float* potential);

}  // namespace roil::md
