#pragma once

// The settings that a context derives by itself, for `check` and for summary.json.

#include "roil/io/output/report.hpp"
#include "roil/md/context.hpp"

namespace roil::mdsim {

/// The PME grid, the pair lists and the measured goals, in `units`.
Report describe_plan(const md::Plan& plan, const UnitSystem& units);

}  // namespace roil::mdsim
