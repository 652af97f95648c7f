#pragma once

#include "roil/device/device.hpp"
#include "roil/model/molecules/analysis/rdf.hpp"

namespace roil::analysis {

/// Counts the pairs of a radial distribution on `device`. One thread may call the result while
/// another takes steps: on a GPU it has a stream of its own, and on the CPU it starts no threads.
PairCounter make_pair_counter(Device& device);

}  // namespace roil::analysis
