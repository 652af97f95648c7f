#include "roil/driver/detail/signals.hpp"

#include <algorithm>
#include <atomic>

namespace roil::driver {
namespace {

std::atomic<bool> stop_requested;

void request_stop(int) { stop_requested = true; }

}  // namespace

StopSignals::StopSignals(double walltime) : walltime_(walltime) {
  stop_requested = false;
  const auto handle = [&](int signal, void (*handler)(int)) {
    struct sigaction action {};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, &previous_[signal]);
  };
  handle(SIGINT, request_stop);
  handle(SIGTERM, request_stop);
  handle(SIGUSR1, request_stop);
  // Ctrl-C also ends a `tee` that reads the progress, which must not cost the checkpoint.
  handle(SIGPIPE, SIG_IGN);
  // A limit on file size then shows as a failed write, like a full disk.
  handle(SIGXFSZ, SIG_IGN);
}

StopSignals::~StopSignals() {
  for (const auto& [signal, action] : previous_) sigaction(signal, &action, nullptr);
}

bool StopSignals::received() { return stop_requested; }
void StopSignals::request() { stop_requested = true; }

bool StopSignals::time_is_up(double checkpoint_seconds) const {
  // These are kept for the steps and the checkpoint under way, and for the last checkpoint.
  const double reserve = std::min(walltime_ / 10, 60.0) + 2 * checkpoint_seconds;
  return walltime_ > 0 && stopwatch_.seconds() > walltime_ - reserve;
}

}  // namespace roil::driver
