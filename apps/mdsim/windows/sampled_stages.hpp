#pragma once

#include <vector>

#include "roil/mdsim/windows/windows.hpp"

namespace roil::mdsim {

/// The stages in which windows are sampled and exchanged: those where each is in equilibrium.
struct SampledStages {
  /// Throws InputError if the windows of the last one differ in more than their parameters.
  SampledStages(const Setup& setup, const Windows& windows);

  /// For each of the deck's stages, in the model's units. Zero for one that is not sampled.
  std::vector<double> kt;
  /// The one that gives the result, or -1.
  int last = -1;
};

}  // namespace roil::mdsim
