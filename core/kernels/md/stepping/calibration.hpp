#pragma once

#include "roil/device/stream.hpp"
#include "roil/md/stepping/host_state.hpp"
#include "roil/md/system/system.hpp"

// Settings that are measured on copies of a state, so that they suit any material in any units.
// Each function makes steppers of its own, so the caller should hold none meanwhile.
namespace roil::md {

/// Whether the stage is a minimisation that leaves a goal open.
bool measures_goal(const System& system);

/// The goals of a minimisation that leave the atoms within about 1e-5 of their diameter from their
/// minimum, and the box within a strain of 1e-6, or as near as the precision can tell.
template <class Real>
Calibration measure_goal(Stream& stream, const System& system, const State& state);

/// Measures what the stage leaves open into `state.calibration`. A value that is already there
/// stays unless it is off by a factor of two, so that a barostat in equilibrium keeps its own: one
/// that followed the volume would bias the volume's distribution.
template <class Real>
void calibrate(Stream& stream, const System& system, State& state);

}  // namespace roil::md
