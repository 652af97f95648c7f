#pragma once

#include <memory>
#include <optional>

#include "roil/driver/cluster/signals.hpp"
#include "roil/driver/loop/recorder.hpp"
#include "roil/driver/program.hpp"

namespace roil::driver {

/// One simulation in one output folder. The constructor validates everything and writes nothing.
class Run {
 public:
  /// The arguments outlive it. Throws InputError.
  Run(const Program& program, const Options& options, Console& console);

  const std::vector<Input>& inputs() const { return identity_.inputs(); }
  bool uses_seed() const { return simulation_->uses_seed(); }
  bool resumes() const { return checkpoint_.has_value(); }
  bool is_finished() const;

  /// A dry run of resuming, for the InputErrors that only a solver or its outputs can find. Writes
  /// nothing.
  void check_resume();

  /// Runs or resumes the simulation. If it throws InputError, the folder is unchanged.
  ExitStatus execute(const StopSignals& signals);

 private:
  const StagePlan& plan() const { return simulation_->stages()[clock_.stage]; }
  const Archive* resumed() const { return checkpoint_ ? &*checkpoint_ : nullptr; }
  /// The checkpoint, if the folder's files are continued from it.
  const Archive* recorded() const {
    return checkpoint_ && Recorder::wrote(*checkpoint_) ? resumed() : nullptr;
  }
  std::optional<Archive> find_checkpoint();
  void adopt_steered_checkpoint();
  void refuse_shortened_stage() const;
  void reserve_files();
  void announce(const Device& device) const;
  void restore(Solver& solver, History& history) const;
  void start_folder();
  Outcome simulate(const Device& device, Solver& solver, History& history,
                   const StopSignals& signals);
  Report summarize(const Outcome& outcome, const Device& device, const Solver& solver) const;
  std::string closing_line(ExitStatus status) const;

  const Program& program_;
  const Options& options_;
  Console& console_;
  OutputFolder folder_;
  bool has_lost_checkpoint_ = false;
  std::optional<Archive> checkpoint_;
  deck::Deck deck_;
  RunIdentity identity_;
  std::unique_ptr<Simulation> simulation_;
  Clock clock_;
};

}  // namespace roil::driver
