#pragma once

#include "roil/driver/program.hpp"

namespace roil::mdsim {

/// The report's part on a run's windows: its free energy, and the plots that show how far to trust
/// it. Empty for a run that has none.
driver::Html report_windows(const driver::Results& run);

}  // namespace roil::mdsim
