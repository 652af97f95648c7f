#pragma once

#include <optional>

#include "roil/driver/program.hpp"
#include "roil/mdsim/windows/windows.hpp"

namespace roil::mdsim {

/// The windows of a set-up, if it has any.
using WindowFinder = std::optional<Windows> (*)(const Setup&);

/// `mdsim estimate`: the free energy from the samples in output folders, such as those of windows
/// that ran as separate jobs, or that of a run which is still going. `features` outlives it.
driver::Converter estimate_command(const Features& features, WindowFinder find_windows);

}  // namespace roil::mdsim
