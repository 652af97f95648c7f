#include "roil/mdsim/replicas/replica_simulation.hpp"

#include <utility>

#include <fmt/core.h>

#include "roil/device/concurrent.hpp"

namespace roil::mdsim {

ReplicaSimulation::ReplicaSimulation(Ladder ladder, const Setup& setup)
    : ladder_(std::move(ladder)), bytes_per_replica_(static_cast<double>(setup.plan.device_bytes)) {
  if (ladder_.size() > 1) expect_many_streams();
}

std::vector<Column> ReplicaSimulation::columns() const {
  std::vector<Column> all;
  for (int rung = 0; rung < ladder_.size(); ++rung) {
    std::vector<Column> columns = first().columns();
    if (ladder_.sweeps > 0) columns.push_back({"replica"});
    if (ladder_.sweeps > 0 && rung + 1 < ladder_.size()) columns.push_back({"acceptance"});
    for (const Column& column : columns)
      all.push_back({ladder_.prefix(rung, '.') + column.name, column.unit});
  }
  return all;
}

std::vector<driver::OutputPlan> ReplicaSimulation::outputs() const {
  std::vector<driver::OutputPlan> all;
  for (int rung = 0; rung < ladder_.size(); ++rung) {
    const std::string folder = ladder_.prefix(rung, '/');
    for (driver::OutputPlan& plan : ladder_.simulations[rung]->outputs()) {
      plan.name.insert(0, folder);
      for (std::string& file : plan.files) file.insert(0, folder);
      all.push_back(std::move(plan));
    }
  }
  return all;
}

Report ReplicaSimulation::describe() const {
  Report report = first().describe();
  report["device_bytes"] = Report::bytes(bytes_per_replica_ * ladder_.size());
  return report;
}

void ReplicaSimulation::require_decomposable(int ranks) const {
  if (ladder_.size() == 1) return Simulation::require_decomposable(ranks);
  if (ranks <= ladder_.size()) return;
  throw InputError(
      fmt::format("there are {} replicas, so {} ranks are too many; each takes one or more",
                  ladder_.size(), ranks));
}

}  // namespace roil::mdsim
