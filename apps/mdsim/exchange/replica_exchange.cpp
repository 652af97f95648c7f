// After Sugita and Okamoto, Chem. Phys. Lett. 314, 141. The replicas at two neighbouring
// temperatures trade places with the probability
//   min(1, exp((1 / kT_cold - 1 / kT_hot) (H_cold - H_hot))), where H = U + pV.
// The kinetic energy drops out, because velocities are scaled by sqrt(T_new / T_old).

#include "roil/mdsim/exchange/replica_exchange.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "roil/mdsim/features/outputs/sampling.hpp"
#include "roil/mdsim/replicas/replica_simulation.hpp"
#include "roil/mdsim/replicas/replica_solver.hpp"

namespace roil::mdsim {
namespace {

/// Two spellings of a temperature, in different units, may differ by rounding.
bool is_same_temperature(double a, double b) { return std::abs(a - b) <= 1e-9 * b; }

std::vector<double> read_temperatures(const deck::Value& list) {
  std::vector<double> temperatures;
  for (const deck::Value& item : list.children) {
    if (!temperatures.empty() && item.number <= temperatures.back())
      item.fail("must be above the one before it");
    temperatures.push_back(item.number);
  }
  if (temperatures.size() < 2) list.fail("needs two or more");
  return temperatures;
}

/// The acceptance rule needs pV, which has no meaning if the axes' pressures differ.
double common_pressure(const md::Barostat& barostat, const deck::Value& keys) {
  if (barostat.pressure.shear_target != Vec3d{})
    keys["shear_stress"].fail("must be zero under 'exchange'");
  std::optional<double> pressure;
  for (int axis = 0; axis < 3; ++axis) {
    if (barostat.pressure.group[axis] == md::BoxPressure::fixed) continue;
    const double target = barostat.pressure.target[axis];
    if (pressure.value_or(target) != target)
      keys.fail("under 'exchange', all axes need the same pressure");
    pressure = target;
  }
  return pressure.value_or(0);
}

/// Replicas are exchanged only in stages where each is in equilibrium at its own temperature.
bool is_exchange_stage(const Setup& setup, int index, double lowest) {
  for (const char* key : {"moving", "thermostats", "heat"}) {
    if (const deck::Value* keys = setup.stage_keys(index).find(key))
      keys->fail(
          "does not go with 'exchange', which needs each replica in equilibrium at one "
          "temperature");
  }
  const auto* dynamics = std::get_if<md::Dynamics>(&setup.stages[index].method);
  if (!dynamics || !dynamics->thermostat || dynamics->strain) return false;
  const md::Thermostat& thermostat = *dynamics->thermostat;
  return is_same_temperature(thermostat.temperature, lowest) && !thermostat.final_temperature;
}

/// `setup`, with `temperature` wherever its stages have the `lowest`.
Setup at_temperature(Setup setup, double lowest, double temperature) {
  const auto replace = [&](double& stated) {
    if (is_same_temperature(stated, lowest)) stated = temperature;
  };
  for (md::Stage& stage : setup.stages) {
    auto* dynamics = std::get_if<md::Dynamics>(&stage.method);
    if (!dynamics) continue;
    if (dynamics->initial_temperature) replace(*dynamics->initial_temperature);
    if (!dynamics->thermostat) continue;
    replace(dynamics->thermostat->temperature);
    if (auto& end = dynamics->thermostat->final_temperature) replace(*end);
  }
  return setup;
}

Ladder make_temperature_ladder(const Setup& setup, const std::vector<double>& temperatures) {
  const deck::Value& keys = setup.deck["exchange"];
  const double lowest = temperatures.front();
  Ladder ladder{.letter = "T",
                .steps_between_rounds = std::vector<std::int64_t>(setup.stages.size()),
                .sweeps = 1,
                .seed = setup.seed};
  std::vector<double> pressures(setup.stages.size());
  for (int index = 0; index < std::ssize(setup.stages); ++index) {
    if (!is_exchange_stage(setup, index, lowest)) continue;
    ladder.steps_between_rounds[index] = steps_in(keys["every"], setup.stages[index]);
    if (const auto& barostat = std::get<md::Dynamics>(setup.stages[index].method).barostat)
      pressures[index] = common_pressure(*barostat, setup.stage_keys(index)["barostat"]);
  }
  if (std::ranges::count(ladder.steps_between_rounds, 0) == std::ssize(setup.stages)) {
    keys["temperatures"].fail(
        fmt::format("no stage has a thermostat that stays at the first of these, {}",
                    keys["temperatures"].children[0].text));
  }
  if (const deck::Value* msd = setup.deck["output"].find("msd")) {
    msd->fail("has no meaning under 'exchange', where atoms jump between replicas");
  }
  for (int rung = 0; rung < std::ssize(temperatures); ++rung)
    ladder.add_rung(at_temperature(setup, lowest, temperatures[rung]), rung);

  ladder.measure = [pressures](md::Context& context, int /*rung*/, int stage) {
    const double work = pressures[stage] == 0 ? 0 : pressures[stage] * context.box()->volume();
    return Ladder::Measurement{context.energies().total + work};
  };
  ladder.log_acceptance = [temperatures, boltzmann = setup.system.topology.boltzmann](
                              int cold, const Ladder::Measurement& cold_enthalpy,
                              const Ladder::Measurement& hot_enthalpy) {
    return (1 / temperatures[cold] - 1 / temperatures[cold + 1]) / boltzmann *
           (cold_enthalpy[0] - hot_enthalpy[0]);
  };
  ladder.move = [temperatures](md::Context& context, int from, int to, int /*stage*/) {
    if (from == to) return;
    context.set_parameter("temperature", temperatures[to]);
    context.scale_velocities(std::sqrt(temperatures[to] / temperatures[from]));
  };
  return ladder;
}

class ReplicaExchangeSolver final : public ReplicaSolver {
 public:
  ReplicaExchangeSolver(const Ladder& ladder, Device& device)
      : ReplicaSolver(ladder, device), temperatures_(ladder) {}

  std::optional<std::string> end_warning() override {
    if (auto warning = ReplicaSolver::end_warning()) return warning;
    for (int rung = 0; rung + 1 < temperatures_.size(); ++rung) {
      if (attempts(rung) < 20 || acceptance(rung) >= 0.05) continue;
      return fmt::format(
          "exchange.temperatures: under 5% of the exchanges between {} and {} were accepted; put "
          "more temperatures between them",
          temperatures_.label(rung), temperatures_.label(rung + 1));
    }
    return std::nullopt;
  }

 private:
  const Ladder& temperatures_;
};

class ReplicaExchangeSimulation final : public ReplicaSimulation {
 public:
  ReplicaExchangeSimulation(const Setup& setup, std::vector<double> temperatures)
      : ReplicaSimulation(make_temperature_ladder(setup, temperatures), setup),
        temperatures_(std::move(temperatures)),
        units_(setup.deck.units) {}

  Report describe() const override {
    Report report = ReplicaSimulation::describe();
    for (int rung = 0; rung < ladder().size(); ++rung) {
      report["exchange"][ladder().label(rung)] =
          Report::measure(temperatures_[rung], Quantity::temperature, units_);
    }
    return report;
  }

  std::unique_ptr<app::Solver> make_solver(Device& device) const override {
    return std::make_unique<ReplicaExchangeSolver>(ladder(), device);
  }

 private:
  std::vector<double> temperatures_;
  UnitSystem units_;
};

}  // namespace

std::unique_ptr<driver::Simulation> make_replica_exchange_simulation(const Setup& setup) {
  return std::make_unique<ReplicaExchangeSimulation>(
      setup, read_temperatures(setup.deck["exchange"]["temperatures"]));
}

}  // namespace roil::mdsim
