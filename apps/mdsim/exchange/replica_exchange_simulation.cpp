#include "roil/mdsim/exchange/replica_exchange_simulation.hpp"

#include <string>
#include <utility>
#include <vector>

#include "roil/device/concurrent.hpp"
#include "roil/mdsim/exchange/replica_exchange_solver.hpp"

namespace roil::mdsim {
namespace {

class ReplicaExchangeSimulation : public driver::Simulation {
 public:
  explicit ReplicaExchangeSimulation(const Setup& setup)
      : exchange_(read_replica_exchange(setup)),
        units_(setup.deck.units),
        bytes_per_replica_(static_cast<double>(setup.plan.device_bytes)) {}

  const std::vector<driver::StagePlan>& stages() const override { return first().stages(); }

  std::vector<Column> columns() const override {
    std::vector<Column> all;
    for (int index = 0; index < exchange_.size(); ++index) {
      std::vector<Column> columns = first().columns();
      columns.push_back({"replica"});
      if (index + 1 < exchange_.size()) columns.push_back({"acceptance"});
      for (const Column& column : columns)
        all.push_back({temperature_label(index) + "." + column.name, column.unit});
    }
    return all;
  }

  std::vector<driver::OutputPlan> outputs() const override {
    std::vector<driver::OutputPlan> all;
    for (int index = 0; index < exchange_.size(); ++index) {
      const std::string folder = temperature_label(index) + "/";
      for (driver::OutputPlan& plan : exchange_.simulations[index]->outputs()) {
        plan.name.insert(0, folder);
        for (std::string& file : plan.files) file.insert(0, folder);
        all.push_back(std::move(plan));
      }
    }
    return all;
  }

  Report describe() const override {
    Report report = first().describe();
    report["device_bytes"] = Report::bytes(bytes_per_replica_ * exchange_.size());
    for (int index = 0; index < exchange_.size(); ++index) {
      report["exchange"][temperature_label(index)] =
          Report::measure(exchange_.temperatures[index], Quantity::temperature, units_);
    }
    return report;
  }

  std::vector<std::string> warnings() const override { return first().warnings(); }
  std::vector<std::filesystem::path> included_files() const override {
    return first().included_files();
  }
  std::int64_t state_bytes() const override { return first().state_bytes() * exchange_.size(); }
  driver::Rate rate(app::Span done, double seconds) const override {
    return first().rate(done, seconds);
  }

  std::unique_ptr<app::Solver> make_solver(Device& device) const override {
    return make_replica_exchange_solver(exchange_, device);
  }

 private:
  const driver::Simulation& first() const { return *exchange_.simulations.front(); }

  ReplicaExchange exchange_;
  UnitSystem units_;
  double bytes_per_replica_;
};

}  // namespace

std::unique_ptr<driver::Simulation> make_replica_exchange_simulation(const Setup& setup) {
  expect_many_streams();
  return std::make_unique<ReplicaExchangeSimulation>(setup);
}

}  // namespace roil::mdsim
