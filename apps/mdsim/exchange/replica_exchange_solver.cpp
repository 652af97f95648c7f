// Temperature replica exchange, after Sugita and Okamoto, Chem. Phys. Lett. 314, 141.

#include "roil/mdsim/exchange/replica_exchange_solver.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "roil/device/concurrent.hpp"
#include "roil/driver/archive_scalars.hpp"
#include "roil/md/stepping/host_state.hpp"
#include "roil/mdsim/exchange/replica_exchange.hpp"
#include "roil/model/seeded_random.hpp"

namespace roil::mdsim {
namespace {

void put_part(const Archive& own, int rung, Archive& whole) {
  for (const auto& [name, value] : own.entries()) whole.put(rung_name(rung) + "/" + name, value);
}

Archive part_of(const Archive& whole, int rung) {
  const std::string prefix = rung_name(rung) + "/";
  Archive own;
  for (const auto& [name, value] : whole.entries()) {
    if (name.starts_with(prefix)) own.put(name.substr(prefix.size()), value);
  }
  return own;
}

/// A rung's output, in the rung's folder.
class RungOutput : public driver::Output {
 public:
  RungOutput(std::unique_ptr<driver::Output> own, int rung) : own_(std::move(own)), rung_(rung) {}

  void open(const std::filesystem::path& folder, std::int64_t kept) override {
    own_->open(folder / rung_name(rung_), kept);
  }
  std::function<void()> capture(std::int64_t step, double time) override {
    return own_->capture(step, time);
  }
  bool has_more() const override { return own_->has_more(); }
  void sync() override { own_->sync(); }
  void finish() override { own_->finish(); }
  void save(Archive& archive) override {
    Archive own;
    own_->save(own);
    put_part(own, rung_, archive);
  }
  void restore(const Archive& archive) override { own_->restore(part_of(archive, rung_)); }

 private:
  std::unique_ptr<driver::Output> own_;
  int rung_;
};

class LadderSolver : public app::Solver {
 public:
  LadderSolver(const Ladder& ladder, Device& device)
      : ladder_(ladder), device_(device), replicas_(size()) {
    for (const auto& rung : ladder.rungs) solvers_.push_back(rung->make_solver(device));
    std::iota(replicas_.begin(), replicas_.end(), 0);
  }

  void begin_stage(int stage) override {
    stage_ = stage;
    stage_steps_ = 0;
    tried_ = accepted_ = Archive::Integers(size() - 1);
    for (const auto& solver : solvers_) solver->begin_stage(stage);
  }

  Progress advance_within(app::Span limit, const deck::Value& keys) override {
    const std::optional<Ladder::Stage>& stage = ladder_.stages[stage_];
    if (stage)
      limit.steps =
          std::min(limit.steps, stage->steps_between - stage_steps_ % stage->steps_between);
    std::vector<Progress> each(size());
    run_concurrently(device_, size(),
                     [&](int rung) { each[rung] = solvers_[rung]->advance_within(limit, keys); });
    Progress all{{0, 0}, true};
    for (const Progress& own : each)
      all = {{std::max(all.taken.steps, own.taken.steps), 0}, all.settled && own.settled};
    stage_steps_ += all.taken.steps;
    if (stage && stage_steps_ % stage->steps_between == 0) attempt(*stage);
    return all;
  }

  std::optional<std::string> end_warning() override {
    for (const auto& solver : solvers_) {
      if (auto warning = solver->end_warning()) return warning;
    }
    for (int rung = 0; rung + 1 < size(); ++rung) {
      if (tried_[rung] < 20 || acceptance(rung) >= 0.05) continue;
      return "exchange.temperatures: under 5% of the exchanges between " + rung_name(rung) +
             " and " + rung_name(rung + 1) + " were accepted; put more temperatures between them";
    }
    return std::nullopt;
  }

  std::vector<double> observe() override {
    std::vector<double> row;
    for (int rung = 0; rung < size(); ++rung) {
      for (const double value : solvers_[rung]->observe()) row.push_back(value);
      row.push_back(static_cast<double>(replicas_[rung]));
      if (rung + 1 < size()) row.push_back(acceptance(rung));
    }
    return row;
  }

  std::unique_ptr<driver::Output> make_output(std::size_t index) override {
    const std::size_t each = ladder_.rungs.front()->outputs().size();
    return std::make_unique<RungOutput>(solvers_[index / each]->make_output(index % each),
                                        index / each);
  }

  void checkpoint(app::State& state) override {
    state.saving() ? save(*state.saving()) : restore(*state.restoring(), state.stage());
  }

  void describe(Report& report) const override { solvers_.front()->describe(report); }

 private:
  void save(Archive& archive) {
    for (int rung = 0; rung < size(); ++rung) {
      Archive own;
      driver::save_solver(*solvers_[rung], own);
      put_part(own, rung, archive);
    }
    archive.put("exchange/stage_steps", Archive::Integers{stage_steps_});
    archive.put("exchange/rounds", Archive::Integers{rounds_});
    archive.put("exchange/replicas", replicas_);
    archive.put("exchange/tried", tried_);
    archive.put("exchange/accepted", accepted_);
  }

  void restore(const Archive& archive, int stage) {
    stage_ = stage;
    for (int rung = 0; rung < size(); ++rung)
      driver::restore_solver(*solvers_[rung], part_of(archive, rung), stage);
    stage_steps_ = driver::read_integer(archive, "exchange/stage_steps");
    rounds_ = driver::read_integer(archive, "exchange/rounds");
    replicas_ = archive.get<Archive::Integers>("exchange/replicas", size());
    tried_ = archive.get<Archive::Integers>("exchange/tried", size() - 1);
    accepted_ = archive.get<Archive::Integers>("exchange/accepted", size() - 1);
  }

  int size() const { return static_cast<int>(ladder_.rungs.size()); }

  double acceptance(int rung) const {
    return static_cast<double>(accepted_[rung]) /
           static_cast<double>(std::max<std::int64_t>(tried_[rung], 1));
  }

  /// Less the kinetic energy, which the scaling of velocities takes care of.
  double enthalpy(int rung, double pressure) const {
    const std::vector<Column> columns = ladder_.rungs[rung]->columns();
    const std::vector<double> row = solvers_[rung]->observe();
    double sum = 0;
    for (std::size_t k = 0; k < row.size(); ++k) {
      if (columns[k].name == "potential_energy")
        sum += row[k] / ladder_.units.scale(Quantity::energy);
      if (columns[k].name == "volume")
        sum += pressure * row[k] / ladder_.units.scale(Quantity::volume);
    }
    return sum;
  }

  /// Even pairs of neighbours and odd ones take turns.
  void attempt(const Ladder::Stage& stage) {
    SeededRandom random(ladder_.seed ^
                        0x9e3779b97f4a7c15 * static_cast<std::uint64_t>(rounds_ + 1));
    for (int cold = static_cast<int>(rounds_++ % 2); cold + 1 < size(); cold += 2) {
      const int hot = cold + 1;
      const double gap =
          (1 / ladder_.temperatures[cold] - 1 / ladder_.temperatures[hot]) / ladder_.boltzmann;
      ++tried_[cold];
      if (random.uniform() >=
          std::exp(gap * (enthalpy(cold, stage.pressure) - enthalpy(hot, stage.pressure))))
        continue;
      ++accepted_[cold];
      const Archive warmed = state_for(cold, hot), cooled = state_for(hot, cold);
      driver::restore_solver(*solvers_[hot], warmed, stage_);
      driver::restore_solver(*solvers_[cold], cooled, stage_);
      std::swap(replicas_[cold], replicas_[hot]);
    }
  }

  /// The points that restraints refer to go along, so each replica keeps its own energy function.
  Archive state_for(int from, int to) const {
    Archive state;
    driver::save_solver(*solvers_[from], state);
    md::scale_velocities(state, std::sqrt(ladder_.temperatures[to] / ladder_.temperatures[from]));
    return state;
  }

  const Ladder& ladder_;
  Device& device_;
  std::vector<std::unique_ptr<app::Solver>> solvers_;
  int stage_ = 0;
  std::int64_t stage_steps_ = 0, rounds_ = 0;
  /// By rung: the one that its present state began on, and its exchanges with the next in this
  /// stage.
  Archive::Integers replicas_, tried_, accepted_;
};

}  // namespace

std::unique_ptr<app::Solver> make_ladder_solver(const Ladder& ladder, Device& device) {
  return std::make_unique<LadderSolver>(ladder, device);
}

}  // namespace roil::mdsim
