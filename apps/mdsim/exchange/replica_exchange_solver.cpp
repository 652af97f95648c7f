// Temperature replica exchange, after Sugita and Okamoto, Chem. Phys. Lett. 314, 141. The replicas
// at two neighbouring temperatures trade places with the probability
//   min(1, exp((1 / kT_cold - 1 / kT_hot) (H_cold - H_hot))), where H = U + pV.
// The kinetic energy drops out, because velocities are scaled by sqrt(T_new / T_old).
//
// A replica is a Context, and stays where it is on the device. An exchange gives it another
// temperature and seed, and hands it to the solver that writes that temperature's outputs.

#include "roil/mdsim/exchange/replica_exchange_solver.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <fmt/core.h>

#include "roil/device/concurrent.hpp"
#include "roil/driver/archive_scalars.hpp"
#include "roil/model/seeded_random.hpp"

namespace roil::mdsim {
namespace {

std::string archive_group_of(int index) { return temperature_label(index) + "/"; }

/// One temperature's output, in that temperature's folder and part of the checkpoint.
class TemperatureOutput : public driver::Output {
 public:
  TemperatureOutput(std::unique_ptr<driver::Output> output, int index)
      : output_(std::move(output)), index_(index) {}

  void open(const std::filesystem::path& folder, std::int64_t kept) override {
    output_->open(folder / temperature_label(index_), kept);
  }
  std::function<void()> capture(std::int64_t step, double time) override {
    return output_->capture(step, time);
  }
  bool has_more() const override { return output_->has_more(); }
  void sync() override { output_->sync(); }
  void finish() override { output_->finish(); }
  void save(Archive& archive) override {
    Archive group;
    output_->save(group);
    archive.put_group(archive_group_of(index_), group);
  }
  void restore(const Archive& archive) override {
    output_->restore(archive.group(archive_group_of(index_)));
  }

 private:
  std::unique_ptr<driver::Output> output_;
  int index_;
};

class ReplicaExchangeSolver : public app::Solver {
 public:
  ReplicaExchangeSolver(const ReplicaExchange& exchange, Device& device)
      : exchange_(exchange), device_(device), replicas_(size()) {
    for (const auto& simulation : exchange.simulations)
      solvers_.push_back(simulation->make_molecular_solver(device));
    std::iota(replicas_.begin(), replicas_.end(), 0);
  }

  void begin_stage(int stage) override {
    stage_ = stage;
    stage_steps_ = 0;
    attempted_ = accepted_ = Archive::Integers(size() - 1);
    for (const auto& solver : solvers_) solver->begin_stage(stage);
  }

  Progress advance_within(app::Span limit, const deck::Value& keys) override {
    const std::optional<ReplicaExchange::Stage>& stage = exchange_.stages[stage_];
    bool ends_in_attempt = false;
    if (stage) {
      const std::int64_t until_attempt =
          stage->steps_between_attempts - stage_steps_ % stage->steps_between_attempts;
      ends_in_attempt = until_attempt <= limit.steps;
      limit.steps = std::min(limit.steps, until_attempt);
    }

    // Each thread evaluates its replica as soon as it has stepped, while the others still work.
    std::vector<Progress> progress(size());
    std::vector<double> enthalpies(size());
    run_concurrently(device_, size(), [&](int index) {
      progress[index] = solvers_[index]->advance_within(limit, keys);
      if (ends_in_attempt && has_partner(index)) enthalpies[index] = enthalpy(index, *stage);
    });

    Progress all{{0, 0}, true};
    for (const Progress& one : progress)
      all = {{std::max(all.taken.steps, one.taken.steps), 0}, all.settled && one.settled};
    stage_steps_ += all.taken.steps;
    if (ends_in_attempt) attempt_exchanges(enthalpies);
    return all;
  }

  std::optional<std::string> end_warning() override {
    for (const auto& solver : solvers_) {
      if (auto warning = solver->end_warning()) return warning;
    }
    for (int index = 0; index + 1 < size(); ++index) {
      if (attempted_[index] < 20 || acceptance(index) >= 0.05) continue;
      return fmt::format(
          "exchange.temperatures: under 5% of the exchanges between {} and {} were accepted; put "
          "more temperatures between them",
          temperature_label(index), temperature_label(index + 1));
    }
    return std::nullopt;
  }

  std::vector<double> observe() override {
    std::vector<std::vector<double>> rows(size());
    run_concurrently(device_, size(), [&](int index) { rows[index] = solvers_[index]->observe(); });
    std::vector<double> all;
    for (int index = 0; index < size(); ++index) {
      all.insert(all.end(), rows[index].begin(), rows[index].end());
      all.push_back(static_cast<double>(replicas_[index]));
      if (index + 1 < size()) all.push_back(acceptance(index));
    }
    return all;
  }

  std::unique_ptr<driver::Output> make_output(std::size_t output) override {
    const std::size_t per_temperature = exchange_.simulations.front()->outputs().size();
    const auto index = static_cast<int>(output / per_temperature);
    return std::make_unique<TemperatureOutput>(
        solvers_[index]->make_output(output % per_temperature), index);
  }

  void checkpoint(app::State& state) override {
    state.saving() ? save(*state.saving()) : restore(*state.restoring(), state.stage());
  }

  void describe(Report& report) const override { solvers_.front()->describe(report); }

 private:
  int size() const { return exchange_.size(); }

  /// Rounds take turns between the pairs (0, 1), (2, 3), ... and the pairs (1, 2), (3, 4), ...
  int first_paired_index() const { return static_cast<int>(rounds_ % 2); }
  bool has_partner(int index) const {
    const int first = first_paired_index(), pairs = (size() - first) / 2;
    return index >= first && index < first + 2 * pairs;
  }

  double enthalpy(int index, const ReplicaExchange::Stage& stage) {
    md::Context& context = solvers_[index]->context();
    const double potential_energy = context.energies().total;
    if (stage.pressure == 0) return potential_energy;
    return potential_energy + stage.pressure * context.box()->volume();
  }

  void attempt_exchanges(const std::vector<double>& enthalpies) {
    const std::vector<double>& temperatures = exchange_.temperatures;
    // Each round seeds its own generator, so that a checkpoint needs only the number of rounds.
    SeededRandom random(exchange_.seed ^
                        0x9e3779b97f4a7c15 * static_cast<std::uint64_t>(rounds_ + 1));
    for (int cold = first_paired_index(); cold + 1 < size(); cold += 2) {
      const int hot = cold + 1;
      const double beta_difference =
          (1 / temperatures[cold] - 1 / temperatures[hot]) / exchange_.boltzmann;
      ++attempted_[cold];
      if (random.uniform() >= std::exp(beta_difference * (enthalpies[cold] - enthalpies[hot])))
        continue;
      ++accepted_[cold];
      // The restraints' reference points go along, so each replica keeps its energy function.
      solvers_[cold]->swap_state(*solvers_[hot]);
      std::swap(replicas_[cold], replicas_[hot]);
      change_temperature(solvers_[cold]->context(), temperatures[hot], temperatures[cold]);
      change_temperature(solvers_[hot]->context(), temperatures[cold], temperatures[hot]);
    }
    ++rounds_;
  }

  static void change_temperature(md::Context& context, double from, double to) {
    context.set_parameter("temperature", to);
    context.scale_velocities(std::sqrt(to / from));
  }

  double acceptance(int index) const {
    return static_cast<double>(accepted_[index]) /
           static_cast<double>(std::max<std::int64_t>(attempted_[index], 1));
  }

  void save(Archive& archive) {
    for (int index = 0; index < size(); ++index) {
      Archive group;
      driver::save_solver(*solvers_[index], group);
      archive.put_group(archive_group_of(index), group);
    }
    archive.put("exchange/stage_steps", Archive::Integers{stage_steps_});
    archive.put("exchange/rounds", Archive::Integers{rounds_});
    archive.put("exchange/replicas", replicas_);
    archive.put("exchange/tried", attempted_);
    archive.put("exchange/accepted", accepted_);
  }

  void restore(const Archive& archive, int stage) {
    stage_ = stage;
    for (int index = 0; index < size(); ++index)
      driver::restore_solver(*solvers_[index], archive.group(archive_group_of(index)), stage);
    stage_steps_ = driver::read_integer(archive, "exchange/stage_steps");
    rounds_ = driver::read_integer(archive, "exchange/rounds");
    replicas_ = archive.get<Archive::Integers>("exchange/replicas", size());
    attempted_ = archive.get<Archive::Integers>("exchange/tried", size() - 1);
    accepted_ = archive.get<Archive::Integers>("exchange/accepted", size() - 1);
  }

  const ReplicaExchange& exchange_;
  Device& device_;
  /// By temperature index, as are the three arrays below.
  std::vector<std::unique_ptr<MolecularSolver>> solvers_;
  int stage_ = 0;
  std::int64_t stage_steps_ = 0, rounds_ = 0;
  /// The replica that is now at the temperature. Replicas are numbered by where they started.
  Archive::Integers replicas_;
  /// This stage's exchanges with the next higher temperature.
  Archive::Integers attempted_, accepted_;
};

}  // namespace

std::unique_ptr<app::Solver> make_replica_exchange_solver(const ReplicaExchange& exchange,
                                                          Device& device) {
  return std::make_unique<ReplicaExchangeSolver>(exchange, device);
}

}  // namespace roil::mdsim
