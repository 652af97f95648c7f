#include "roil/driver/ensemble/member_runner.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

#include <fmt/core.h>

#include "roil/device/launch.hpp"
#include "roil/device/rounding.hpp"
#include "roil/driver/cluster/device_choice.hpp"
#include "roil/driver/loop/run.hpp"
#include "roil/io/output/hdf5/file.hpp"

namespace roil::driver {
namespace {

constexpr int max_runs_per_gpu = 16;

int count_at_once(const Options& options, const Device& device, int members) {
  const int room = options.at_once > 0 ? options.at_once
                   : device.is_gpu()   ? max_runs_per_gpu
                                       : cpu_threads();
  const int own = ceil_div(members, options.ranks.size());
  return hdf5::is_thread_safe() ? std::min(room, own) : 1;
}

}  // namespace

const char* status_name(ExitStatus status) {
  return status == finished ? "finished" : status == stopped ? "stopped" : "failed";
}

MemberRunner::MemberRunner(const Program& program, const Options& options, const Members& members,
                           Console& console)
    : program_(program),
      options_(options),
      members_(members),
      console_(console),
      device_(open_device(options, console)),
      at_once_(count_at_once(options, device_, members.size())),
      shared_{.device = device_.is_gpu() ? choose_device(options, console) : "cpu",
              .threads = std::max(cpu_threads() / at_once_, 1)} {
  if (!hdf5::is_thread_safe())
    console.warn("this HDF5 library is not thread-safe, so the runs take turns");
}

std::vector<ExitStatus> MemberRunner::execute(const StopSignals& signals) {
  const Communicator& ranks = options_.ranks;
  // A barrier: no rank begins until the folder is ready and all have their devices.
  ranks.all_gather_one(0);
  console_.note(fmt::format("{} {} on {}: {} runs, {} at once, seed {}", program_.name,
                            ROIL_VERSION, describe_devices(device_), members_.size(),
                            std::min(at_once_ * ranks.size(), members_.size()), members_.seed()));
  console_.mute(false);

  std::vector<ExitStatus> own(ceil_div(members_.size(), ranks.size()), stopped);
  std::atomic<int> next = 0;
  const auto work = [&] {
    // However little time is left, each thread makes progress on one run.
    while (!StopSignals::received()) {
      const int turn = next++, index = turn * ranks.size() + ranks.rank();
      if (index >= members_.size() || (own[turn] = run_member(index, signals)) == stopped) break;
    }
  };
  {
    std::vector<std::jthread> threads(at_once_);
    for (std::jthread& thread : threads) thread = std::jthread(work);
  }
  const std::vector<ExitStatus> by_rank = ranks.all_gather<ExitStatus>(own);
  std::vector<ExitStatus> outcomes(members_.size());
  for (int index = 0; index < members_.size(); ++index)
    outcomes[index] = by_rank[index % ranks.size() * own.size() + index / ranks.size()];
  return outcomes;
}

Options MemberRunner::options_of(int index) const {
  Options options = members_.options_of(index);
  options.overwrite = false;
  options.device = shared_.device;
  options.threads = shared_.threads;
  return options;
}

void MemberRunner::check_resume(int index) {
  const Options options = options_of(index);
  Console console(console_, options.out.string());
  Run(program_, options, console).check_resume();
}

ExitStatus MemberRunner::run_member(int index, const StopSignals& signals) {
  const Options options = options_of(index);
  Console console(console_, options.out.string());
  try {
    std::unique_lock lock(reading_);
    Run run(program_, options, console);
    lock.unlock();
    const ExitStatus status = run.execute(signals);
    console_.note(fmt::format("{}: {}", options.out.string(), status_name(status)));
    return status;
  } catch (const std::exception& error) {
    const Outcome outcome = outcome_of(error);
    console.error(outcome.message);
    return outcome.status;
  }
}

}  // namespace roil::driver
