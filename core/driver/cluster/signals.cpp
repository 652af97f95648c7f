#include "roil/driver/cluster/signals.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <utility>

#include "roil/device/ranks/launcher.hpp"

namespace roil::driver {
namespace {

std::atomic<bool> stop_requested;
std::atomic<int> forewarnings;

void request_stop(int) { stop_requested = true; }
void forewarn(int) { ++forewarnings; }

bool is_ignored(int signal) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

}  // namespace

StopSignals::StopSignals(double walltime, double left_in_job)
    : walltime_(walltime > 0 ? walltime : no_time_limit), job_limit_(left_in_job) {
  stop_requested = false;
  const auto handle = [&](int signal, void (*handler)(int)) {
    struct sigaction action {};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, &previous_[signal]);
  };
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU})
    handle(signal, request_stop);
  // Under nohup, the run is meant to outlast its terminal.
  if (!is_ignored(SIGHUP)) handle(SIGHUP, request_stop);
  if (Launcher::find().is_open_mpi) handle(SIGCONT, forewarn);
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

bool StopSignals::take_kill_warning() {
  thread_local int told = 0;
  const int count = forewarnings;
  return std::exchange(told, count) != count;
}

bool StopSignals::wait_for_request() {
  const Stopwatch stopwatch;
  while (!received() && stopwatch.seconds() < 1.5)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  return received();
}

bool StopSignals::time_is_up(double checkpoint_seconds) const {
  const double limit = std::min(walltime_, job_limit_.seconds());
  // Time is reserved for the steps and the checkpoint under way, and for the final checkpoint.
  const double reserve = std::min(limit / 10, 60.0) + 2 * checkpoint_seconds;
  job_limit_.refresh(job_limit_.seconds() - reserve);
  return stopwatch_.seconds() > limit - reserve;
}

}  // namespace roil::driver
