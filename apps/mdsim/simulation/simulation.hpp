#pragma once

// A set-up as the driver sees it: its stages, columns and outputs, and a way to make its solver.

#include <memory>
#include <string>
#include <vector>

#include "roil/mdsim/simulation/solver.hpp"

namespace roil::mdsim {

class MolecularSimulation final : public driver::Simulation {
 public:
  /// Throws InputError for an output or a column that doesn't suit the system.
  explicit MolecularSimulation(Setup setup);

  const std::vector<driver::StagePlan>& stages() const override { return plans_; }
  std::vector<Column> columns() const override { return log_.columns(); }
  std::vector<driver::OutputPlan> outputs() const override;
  Report describe() const override;
  std::vector<std::string> warnings() const override;
  std::vector<std::filesystem::path> included_files() const override {
    return setup_.files.included;
  }
  bool uses_seed() const override { return setup_.uses_seed; }
  std::int64_t state_bytes() const override;
  driver::Rate rate(app::Span done, double seconds) const override;

  std::unique_ptr<app::Solver> make_solver(Device& device) const override {
    return make_molecular_solver(device);
  }
  std::unique_ptr<MolecularSolver> make_molecular_solver(Device& device) const {
    return std::make_unique<MolecularSolver>(setup_, log_, outputs_, device);
  }

 private:
  const UnitSystem& units() const { return setup_.deck.units; }
  Report measure(double value, Quantity quantity) const {
    return Report::measure(value, quantity, units());
  }

  Setup setup_;
  LogLayout log_;
  std::vector<driver::StagePlan> plans_;
  std::vector<OutputRequest> outputs_;
};

}  // namespace roil::mdsim
