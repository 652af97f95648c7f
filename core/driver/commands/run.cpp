#include "roil/driver/loop/run.hpp"

#include "roil/device/concurrent.hpp"
#include "roil/driver/cluster/slurm.hpp"
#include "roil/driver/commands/commands.hpp"
#include "roil/driver/ensemble/ensemble.hpp"
#include "roil/driver/loop/rank_proxy.hpp"

namespace roil::driver {

ExitStatus run(const Program& program, const Options& options, Console& console) {
  const Communicator& ranks = options.ranks;
  const double left_in_job = ranks.is_root() ? seconds_left_in_job(console) : 0;
  // Installed before the set-up, so that a signal during a long one also ends in a checkpoint.
  const StopSignals signals(options.walltime, ranks.all_gather_one(left_in_job).front());
  if (options.is_ensemble()) expect_many_streams();
  if (!ranks.is_root()) {
    options.is_ensemble() ? run_ensemble_worker(program, options, console, signals)
                          : run_worker(program, options, console);
    return finished;
  }
  if (options.is_ensemble()) return Ensemble(program, options, console).execute(signals);
  const ExitStatus status = Run(program, options, console).execute(signals);
  if (status == finished || status == stopped) stop_workers(ranks);
  return status;
}

}  // namespace roil::driver
