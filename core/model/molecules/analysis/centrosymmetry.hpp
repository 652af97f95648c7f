#pragma once

// The centrosymmetry parameter, which marks surfaces and defects in crystals (Kelchner, Plimpton
// and Hamilton, Phys. Rev. B 58, 11085 (1998)).

#include <vector>

#include "roil/model/molecules/frame.hpp"

namespace roil::analysis {

/// For each of `atoms`, the sum of the N / 2 smallest |r_i + r_j|^2 over the pairs of its N =
/// `neighbors` nearest atoms. An atom so isolated that fewer are found gets zero.
std::vector<double> centrosymmetry(const Frame& frame, Periodic periodic,
                                   const std::vector<int>& atoms, int neighbors);

}  // namespace roil::analysis
