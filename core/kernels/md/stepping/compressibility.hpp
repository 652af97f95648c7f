#pragma once

// Measures the compressibility that a barostat needs, so that it suits any material in any units.

#include "roil/device/stream.hpp"
#include "roil/md/stepping/host_state.hpp"
#include "roil/md/system/system.hpp"

namespace roil::md {

/// Sets it in `state.calibration`, if the stage has a barostat that gives none. A value that is
/// already there stays unless it `is_outdated`: one that followed the volume would bias the
/// volume's distribution. The trial runs make steppers of their own, so the caller should hold
/// none.
template <class Real>
void update_compressibility(Stream& stream, const System& system, HostState& state);

}  // namespace roil::md
