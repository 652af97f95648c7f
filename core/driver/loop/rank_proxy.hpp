#pragma once

// One simulation on several MPI ranks. The root runs the driver and writes all files, as if it were
// alone. Its solver is a proxy that has the worker ranks repeat each call.

#include <memory>

#include "roil/driver/program.hpp"

namespace roil::driver {

/// On the root: makes the solver on all of the device's ranks. `checkpoint` is the file that the
/// run resumes from, if it does.
std::unique_ptr<Solver> make_root_solver(const Simulation& simulation, const deck::Deck& deck,
                                         Device& device,
                                         const std::filesystem::path& checkpoint = {});
/// On the root, after a run that did not fail: makes `run_worker` return on the other ranks.
void stop_workers(const Communicator& ranks);

/// On the other ranks: makes the solver, and repeats the root's calls to it.
void run_worker(const Program& program, const Options& options, Console& console);

/// Returns the root's `text` on all ranks.
std::string broadcast(const Communicator& ranks, const std::string& text);

}  // namespace roil::driver
