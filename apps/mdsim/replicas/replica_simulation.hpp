#pragma once

#include <string>
#include <vector>

#include "roil/driver/simulation.hpp"
#include "roil/mdsim/replicas/ladder.hpp"

namespace roil::mdsim {

/// One simulation that holds all replicas of a ladder, so that one checkpoint has them all at the
/// same step. Its speed is that of each replica.
class ReplicaSimulation : public driver::Simulation {
 public:
  /// `setup` is the deck's own.
  ReplicaSimulation(Ladder ladder, const Setup& setup);

  const std::vector<driver::StagePlan>& stages() const override { return first().stages(); }
  std::vector<Column> columns() const override;
  std::vector<driver::OutputPlan> outputs() const override;
  Report describe() const override;
  std::vector<std::string> warnings() const override { return first().warnings(); }
  std::vector<std::filesystem::path> included_files() const override {
    return first().included_files();
  }
  std::int64_t state_bytes() const override { return first().state_bytes() * ladder_.size(); }
  driver::Rate rate(app::Span done, double seconds) const override {
    return first().rate(done, seconds);
  }
  void require_decomposable(int ranks) const override;

 protected:
  const Ladder& ladder() const { return ladder_; }

 private:
  const driver::Simulation& first() const { return *ladder_.simulations.front(); }

  Ladder ladder_;
  double bytes_per_replica_;
};

}  // namespace roil::mdsim
