#pragma once

#include <cstdint>

#include "roil/device/ranks/launcher.hpp"
#include "roil/driver/simulation.hpp"
#include "roil/driver/stopwatch.hpp"
#include "roil/driver/time/clock.hpp"
#include "roil/io/deck/deck.hpp"

namespace roil::driver {

/// Chooses how many steps one call to the solver takes, so that signals and progress are handled
/// about once a second. On a GPU each call costs a synchronisation, and each new length may cost a
/// graph, so lengths are powers of two.
class StepBatcher {
 public:
  StepBatcher(const Device& device, const deck::Deck& deck)
      : stages_(deck["stages"].children),
        is_under_open_mpi_(Launcher::find().is_open_mpi),
        steps_(is_under_open_mpi_ ? 1
               : device.is_gpu()  ? 512
                                  : 8) {}

  /// Advances as far towards `limit` as one call should.
  void advance(Solver& solver, const StagePlan& plan, Clock& clock, Span limit) {
    const Stopwatch stopwatch;
    const Solver::Progress progress =
        solver.advance_within(shorter(limit, {steps_}), stages_[clock.stage]);
    clock.tick(plan, progress);
    const double share = stopwatch.seconds() / (is_under_open_mpi_ ? 0.1 : 1.0);
    if (share > 1 && steps_ > 1) steps_ /= 2;
    if (share < 0.15 && progress.taken.steps == steps_ && steps_ < longest) steps_ *= 2;
  }

 private:
  static constexpr std::int64_t longest = std::int64_t{1} << 40;

  const std::vector<deck::Value>& stages_;
  /// Under Open MPI, which soon kills a signalled rank, a call may take only 0.1 s.
  bool is_under_open_mpi_;
  std::int64_t steps_;
};

}  // namespace roil::driver
