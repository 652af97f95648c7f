#pragma once

// One simulation on several ranks. The first drives it and writes all files, as if it were alone.
// It has the others repeat each call to its solver.

#include <memory>

#include "roil/driver/program.hpp"

namespace roil::driver {

/// Makes the solver on all of the device's ranks. `checkpoint` is the file that the run
/// resumes from, if it does.
std::unique_ptr<Solver> lead(const Simulation& simulation, const deck::Deck& deck, Device& device,
                             const std::filesystem::path& checkpoint = {});
/// Ends the work of the others, unless that has failed.
void dismiss(const Communicator& ranks);

/// What the others do.
void follow(const Program& program, const Options& options, Console& console);

/// The first rank's text, on all.
std::string first_ranks(const Communicator& ranks, const std::string& text);

}  // namespace roil::driver
