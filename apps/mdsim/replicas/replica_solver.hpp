#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "roil/mdsim/replicas/ladder.hpp"

namespace roil::mdsim {

/// Steps all replicas of a ladder side by side, and exchanges them. For each rung, its log has a
/// plain run's columns. Where replicas are exchanged, `replica` follows, and for all but the last
/// rung `acceptance`.
///
/// A replica is a Context, and stays where it is: on its device, and on its MPI rank. An exchange
/// gives it other parameters and another seed, and hands it to the solver of its new rung.
class ReplicaSolver : public app::Solver {
 public:
  /// The arguments outlive it.
  ReplicaSolver(const Ladder& ladder, Device& device);

  void begin_stage(int stage) override;
  Progress advance_within(app::Span limit, const deck::Value& keys) override;
  std::optional<std::string> end_warning() override;
  std::vector<double> observe() override;
  std::unique_ptr<driver::Output> make_output(std::size_t index) override;
  void checkpoint(app::State& state) override;
  void describe(Report& report) const override;

 protected:
  /// Hears of each round, before its exchanges. The measurements are by rung.
  virtual void note_round(const std::vector<Ladder::Measurement>& /*measurements*/) {}

  int stage() const { return stage_; }
  std::int64_t stage_steps() const { return stage_steps_; }
  /// The replica that is now on a rung. Replicas are numbered by where they started.
  int replica_on(int rung) const { return static_cast<int>(replicas_[rung]); }
  /// Of this stage's exchanges between a rung and the next.
  std::int64_t attempts(int rung) const { return attempted_[rung]; }
  double acceptance(int rung) const;
  /// The outputs of all rungs.
  std::size_t output_count() const { return outputs_per_rung_ * ladder_.size(); }

 private:
  class RungOutput;

  int rank_of(int rung) const { return replica_on(rung) % device_.ranks().size(); }
  bool is_here(int rung) const { return rank_of(rung) == device_.ranks().rank(); }
  /// Calls `work` at once for all rungs whose replicas are on this rank.
  void for_rungs_here(const std::function<void(int rung)>& work);

  void exchange(const std::vector<Ladder::Measurement>& measurements);
  /// Takes a record of a rung's output on the root, wherever the replica is.
  std::function<void()> capture(int rung, driver::Output& output, std::int64_t step, double time);
  void save(Archive& archive);
  void restore(const Archive& archive, int stage);

  const Ladder& ladder_;
  Device& device_;
  std::size_t outputs_per_rung_;
  /// By rung, as are the three arrays below. The context of another rank's replica is never used,
  /// so it takes no memory on the device.
  std::vector<std::unique_ptr<MolecularSolver>> solvers_;
  Archive::Integers replicas_, attempted_, accepted_;
  /// On the root: stands in for another rank's replica while an output takes a record.
  std::unique_ptr<MolecularSolver> stand_in_;
  int stage_ = 0;
  std::int64_t stage_steps_ = 0, rounds_ = 0;
};

}  // namespace roil::mdsim
