#pragma once

// One function for each command that all programs have. docs/commands.md describes them.

#include "roil/driver/program.hpp"

namespace roil::driver {

ExitStatus run(const Program& program, const Options& options, Console& console);
ExitStatus submit(const Program& program, const Options& options, Console& console);
ExitStatus status(const Options& options, Console& console);
Report check(const Program& program, const Options& options, Console& console);
Report bench(const Program& program, const Options& options, Console& console);
Report init(const Program& program, const Options& options);
Report devices();
void explain(const Program& program, const Options& options, Console& console);

}  // namespace roil::driver
