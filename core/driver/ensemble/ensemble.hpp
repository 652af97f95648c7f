#pragma once

#include <vector>

#include "roil/driver/cluster/signals.hpp"
#include "roil/driver/ensemble/members.hpp"
#include "roil/driver/folder/folder.hpp"

namespace roil::driver {

/// Many runs (members) of one deck, each in a folder of its own. The constructor validates each
/// point of the sweeps and each member that has a folder, and writes nothing.
class Ensemble {
 public:
  /// The arguments outlive it. Throws InputError.
  Ensemble(const Program& program, const Options& options, Console& console);

  ExitStatus execute(const StopSignals& signals);

 private:
  /// The contents of ensemble.json, for an ensemble that the folder holds already.
  struct Saved {
    std::int64_t seed = 0;
    int members = 0;
    std::vector<std::string> sweeps;
  };

  Saved read_saved() const;
  bool resumes() const { return saved_.members > 0 && !options_.overwrite; }
  std::int64_t find_seed() const;
  void require_continuation() const;
  void check_members();
  void for_each_overwritten_member(const std::function<void(OutputFolder&)>& visit) const;
  void prepare_folder();
  ExitStatus write_results(const std::vector<ExitStatus>& outcomes) const;

  const Program& program_;
  const Options& options_;
  Console& console_;
  OutputFolder folder_;
  Saved saved_;
  Members members_;
  /// The indices of the members that have a checkpoint, with and without work left.
  std::vector<int> resuming_, finished_;
};

/// The counterpart of `Ensemble::execute` on the worker ranks.
void run_ensemble_worker(const Program& program, const Options& options, Console& console,
                         const StopSignals& signals);

}  // namespace roil::driver
