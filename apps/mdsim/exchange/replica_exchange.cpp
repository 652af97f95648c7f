#include "roil/mdsim/exchange/replica_exchange.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "roil/device/concurrent.hpp"
#include "roil/driver/time/clock.hpp"
#include "roil/mdsim/exchange/replica_exchange_solver.hpp"
#include "roil/mdsim/simulation/simulation.hpp"

namespace roil::mdsim {
namespace {

bool is_same(double a, double b) { return std::abs(a - b) <= 1e-9 * b; }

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

double pressure_of(const md::Barostat& barostat, const deck::Value& keys) {
  std::optional<double> pressure;
  for (int axis = 0; axis < 3; ++axis) {
    if (barostat.pressure.group[axis] == md::BoxPressure::fixed) continue;
    const double own = barostat.pressure.target[axis];
    if (pressure.value_or(own) != own)
      keys.fail("under 'exchange', all axes need the same pressure");
    pressure = own;
  }
  return pressure.value_or(0);
}

/// Replicas trade states only where each is in equilibrium at its own temperature.
std::optional<Ladder::Stage> read_stage(const Setup& setup, int index, double lowest) {
  const auto* dynamics = std::get_if<md::Dynamics>(&setup.stages[index].method);
  if (!dynamics || !dynamics->thermostat || dynamics->strain) return std::nullopt;
  const md::Thermostat& bath = *dynamics->thermostat;
  if (!is_same(bath.temperature, lowest) || bath.final_temperature) return std::nullopt;
  const deck::Value &every = setup.deck["exchange"]["every"],
                    &keys = setup.deck["stages"].children[index];
  return Ladder::Stage{
      every.interval_type == deck::IntervalType::steps
          ? every.integer
          : std::max<std::int64_t>(1, driver::nearest_steps(every.number, dynamics->timestep)),
      dynamics->barostat ? pressure_of(*dynamics->barostat, keys["barostat"]) : 0};
}

Setup at_temperature(Setup setup, double lowest, double own) {
  const auto replace = [&](double& temperature) {
    if (is_same(temperature, lowest)) temperature = own;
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

Ladder read_ladder(const Setup& setup) {
  const deck::Deck& deck = setup.deck;
  const deck::Value& list = deck["exchange"]["temperatures"];
  Ladder ladder{.temperatures = read_temperatures(list),
                .boltzmann = setup.system.topology.boltzmann,
                .units = deck.units,
                .seed = setup.seed};
  const double lowest = ladder.temperatures.front();
  for (int index = 0; index < std::ssize(setup.stages); ++index)
    ladder.stages.push_back(read_stage(setup, index, lowest));
  if (std::ranges::none_of(ladder.stages, &std::optional<Ladder::Stage>::has_value)) {
    list.fail(fmt::format("no stage has a thermostat that stays at the first of these, {}",
                          list.children[0].text));
  }
  if (const deck::Value* msd = deck["output"].find("msd")) {
    msd->fail("has no meaning under 'exchange', where atoms jump between replicas");
  }
  for (const double temperature : ladder.temperatures) {
    Setup own = at_temperature(setup, lowest, temperature);
    own.seed += ladder.rungs.size() << 48;
    ladder.rungs.push_back(make_simulation(std::move(own)));
  }
  return ladder;
}

class Exchange : public driver::Simulation {
 public:
  explicit Exchange(const Setup& setup)
      : ladder_(read_ladder(setup)), device_bytes_(static_cast<double>(setup.plan.device_bytes)) {}

  const std::vector<driver::StagePlan>& stages() const override { return first().stages(); }

  std::vector<Column> columns() const override {
    std::vector<Column> all;
    for (int rung = 0; rung < count(); ++rung) {
      std::vector<Column> own = first().columns();
      own.push_back({"replica"});
      if (rung + 1 < count()) own.push_back({"acceptance"});
      for (const Column& column : own)
        all.push_back({rung_name(rung) + "." + column.name, column.unit});
    }
    return all;
  }

  std::vector<driver::OutputPlan> outputs() const override {
    std::vector<driver::OutputPlan> all;
    for (int rung = 0; rung < count(); ++rung) {
      for (driver::OutputPlan& plan : ladder_.rungs[rung]->outputs()) {
        plan.name.insert(0, rung_name(rung) + "/");
        for (std::string& file : plan.files) file.insert(0, rung_name(rung) + "/");
        all.push_back(std::move(plan));
      }
    }
    return all;
  }

  Report describe() const override {
    Report report = first().describe();
    report["device_bytes"] = Report::bytes(device_bytes_ * count());
    for (int rung = 0; rung < count(); ++rung) {
      report["exchange"][rung_name(rung)] =
          Report::measure(ladder_.temperatures[rung], Quantity::temperature, ladder_.units);
    }
    return report;
  }

  std::vector<std::string> warnings() const override { return first().warnings(); }
  std::vector<std::filesystem::path> included_files() const override {
    return first().included_files();
  }
  std::int64_t state_bytes() const override { return first().state_bytes() * count(); }
  driver::Rate rate(app::Span done, double seconds) const override {
    return first().rate(done, seconds);
  }

  std::unique_ptr<app::Solver> make_solver(Device& device) const override {
    return make_ladder_solver(ladder_, device);
  }

 private:
  const driver::Simulation& first() const { return *ladder_.rungs.front(); }
  int count() const { return static_cast<int>(ladder_.rungs.size()); }

  Ladder ladder_;
  double device_bytes_;
};

}  // namespace

std::unique_ptr<driver::Simulation> make_exchange(const Setup& setup) {
  expect_many_streams();
  return std::make_unique<Exchange>(setup);
}

}  // namespace roil::mdsim
