#include "roil/mdsim/replicas/replica_solver.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "roil/device/concurrent.hpp"
#include "roil/driver/archive_scalars.hpp"
#include "roil/mdsim/replicas/gather.hpp"
#include "roil/model/seeded_random.hpp"

namespace roil::mdsim {

/// One rung's output, in that rung's folder and part of the checkpoint.
class ReplicaSolver::RungOutput : public driver::Output {
 public:
  RungOutput(ReplicaSolver& solver, int rung, std::unique_ptr<driver::Output> output)
      : solver_(solver), rung_(rung), output_(std::move(output)) {}

  void open(const std::filesystem::path& folder, std::int64_t kept) override {
    output_->open(folder / solver_.ladder_.label(rung_), kept);
  }
  std::function<void()> capture(std::int64_t step, double time) override {
    return solver_.capture(rung_, *output_, step, time);
  }
  bool has_more() const override { return output_->has_more(); }
  void sync() override { output_->sync(); }
  void finish() override { output_->finish(); }
  void save(Archive& archive) override {
    Archive group;
    output_->save(group);
    archive.put_group(solver_.ladder_.prefix(rung_, '/'), group);
  }
  void restore(const Archive& archive) override {
    output_->restore(load_group(archive, solver_.ladder_.prefix(rung_, '/')));
  }

 private:
  ReplicaSolver& solver_;
  int rung_;
  std::unique_ptr<driver::Output> output_;
};

ReplicaSolver::ReplicaSolver(const Ladder& ladder, Device& device)
    : ladder_(ladder),
      device_(device),
      outputs_per_rung_(ladder.simulations.front()->outputs().size()),
      replicas_(ladder.size()) {
  for (const auto& simulation : ladder.simulations)
    solvers_.push_back(simulation->make_molecular_solver(device));
  std::iota(replicas_.begin(), replicas_.end(), 0);
}

void ReplicaSolver::for_rungs_here(const std::function<void(int rung)>& work) {
  std::vector<int> rungs;
  for (int rung = 0; rung < ladder_.size(); ++rung) {
    if (is_here(rung)) rungs.push_back(rung);
  }
  run_concurrently(device_, static_cast<int>(rungs.size()), [&](int index) {
    try {
      work(rungs[index]);
    } catch (const InstabilityError& error) {
      if (ladder_.size() == 1) throw;
      throw InstabilityError(ladder_.label(rungs[index]) + ": " + error.what());
    }
  });
}

void ReplicaSolver::begin_stage(int stage) {
  stage_ = stage;
  stage_steps_ = 0;
  attempted_ = accepted_ = Archive::Integers(ladder_.size() - 1);
  for_rungs_here([&](int rung) { solvers_[rung]->begin_stage(stage); });
}

app::Solver::Progress ReplicaSolver::advance_within(app::Span limit, const deck::Value& keys) {
  bool ends_in_round = false;
  if (const std::int64_t interval = ladder_.steps_between_rounds[stage_]; interval > 0) {
    const std::int64_t until_round = interval - stage_steps_ % interval;
    ends_in_round = until_round <= limit.steps;
    limit.steps = std::min(limit.steps, until_round);
  }

  // Each thread measures its replica as soon as it has stepped, while the others still work. The
  // progress goes along at the end of the row, so that ranks wait for one another only once.
  std::vector<Ladder::Measurement> rows(ladder_.size());
  for_rungs_here([&](int rung) {
    const Progress progress = solvers_[rung]->advance_within(limit, keys);
    if (ends_in_round) rows[rung] = ladder_.measure(solvers_[rung]->context(), rung, stage_);
    rows[rung].push_back(static_cast<double>(progress.taken.steps));
    rows[rung].push_back(progress.settled ? 1 : 0);
  });
  share_rows(device_.ranks(), rows);

  Progress all{{0, 0}, true};
  for (Ladder::Measurement& row : rows) {
    all.taken.steps = std::max(all.taken.steps, static_cast<std::int64_t>(row[row.size() - 2]));
    all.settled &= row.back() != 0;
    row.resize(row.size() - 2);
  }
  stage_steps_ += all.taken.steps;
  if (ends_in_round) {
    note_round(rows);
    exchange(rows);
  }
  return all;
}

// All ranks draw the same numbers, and so come to the same exchanges.
void ReplicaSolver::exchange(const std::vector<Ladder::Measurement>& measurements) {
  // Each round seeds its own generator, so that a checkpoint needs only the number of rounds.
  SeededRandom random(ladder_.seed ^ 0x9e3779b97f4a7c15 * static_cast<std::uint64_t>(rounds_ + 1));
  // For each rung, the rung that its replica was measured on.
  std::vector<int> sources(ladder_.size());
  std::iota(sources.begin(), sources.end(), 0);
  for (int sweep = 0; sweep < ladder_.sweeps; ++sweep) {
    for (auto lower = static_cast<int>((rounds_ + sweep) % 2); lower + 1 < ladder_.size();
         lower += 2) {
      const double log_ratio = ladder_.log_acceptance(lower, measurements[sources[lower]],
                                                      measurements[sources[lower + 1]]);
      ++attempted_[lower];
      if (!(random.uniform() < std::exp(log_ratio))) continue;
      ++accepted_[lower];
      std::swap(sources[lower], sources[lower + 1]);
    }
  }
  ++rounds_;
  if (std::ranges::is_sorted(sources)) return;

  // The restraints' reference points go along, so each replica keeps its energy function.
  const Archive::Integers before = replicas_;
  for (int rung = 0; rung < ladder_.size(); ++rung) {
    const auto other = std::ranges::find(replicas_, before[sources[rung]]) - replicas_.begin();
    if (other == rung) continue;
    solvers_[rung]->swap_state(*solvers_[other]);
    std::swap(replicas_[rung], replicas_[other]);
  }
  for_rungs_here([&](int rung) {
    if (sources[rung] != rung) ladder_.move(solvers_[rung]->context(), sources[rung], rung, stage_);
  });
}

double ReplicaSolver::acceptance(int rung) const {
  return static_cast<double>(accepted_[rung]) /
         static_cast<double>(std::max<std::int64_t>(attempted_[rung], 1));
}

// Only the root is asked, so it speaks for its own replicas.
std::optional<std::string> ReplicaSolver::end_warning() {
  for (int rung = 0; rung < ladder_.size(); ++rung) {
    if (!is_here(rung)) continue;
    if (auto warning = solvers_[rung]->end_warning()) return warning;
  }
  return std::nullopt;
}

std::vector<double> ReplicaSolver::observe() {
  std::vector<std::vector<double>> rows(ladder_.size());
  for_rungs_here([&](int rung) { rows[rung] = solvers_[rung]->observe(); });
  share_rows(device_.ranks(), rows);
  std::vector<double> all;
  for (int rung = 0; rung < ladder_.size(); ++rung) {
    all.insert(all.end(), rows[rung].begin(), rows[rung].end());
    if (ladder_.sweeps == 0) continue;
    all.push_back(replica_on(rung));
    if (rung + 1 < ladder_.size()) all.push_back(acceptance(rung));
  }
  return all;
}

std::unique_ptr<driver::Output> ReplicaSolver::make_output(std::size_t index) {
  const auto rung = static_cast<int>(index / outputs_per_rung_);
  std::unique_ptr<driver::Output> output = solvers_[rung]->make_output(index % outputs_per_rung_);
  if (ladder_.size() == 1) return output;
  return std::make_unique<RungOutput>(*this, rung, std::move(output));
}

std::function<void()> ReplicaSolver::capture(int rung, driver::Output& output, std::int64_t step,
                                             double time) {
  const Communicator& ranks = device_.ranks();
  if (rank_of(rung) == 0) return ranks.is_root() ? output.capture(step, time) : nullptr;
  MolecularSolver& solver = *solvers_[rung];
  Archive state;
  if (is_here(rung)) driver::save_solver(solver, state);
  gather_archives(ranks, state);
  if (!ranks.is_root()) return nullptr;

  if (!stand_in_) stand_in_ = ladder_.simulations[rung]->make_molecular_solver(device_);
  solver.swap_state(*stand_in_);
  driver::restore_solver(solver, state, stage_);
  ladder_.move(solver.context(), rung, rung, stage_);
  std::function<void()> job = output.capture(step, time);
  solver.swap_state(*stand_in_);
  return job;
}

void ReplicaSolver::checkpoint(app::State& state) {
  state.saving() ? save(*state.saving()) : restore(*state.restoring(), state.stage());
}

void ReplicaSolver::save(Archive& archive) {
  for (int rung = 0; rung < ladder_.size(); ++rung) {
    if (!is_here(rung)) continue;
    Archive group;
    driver::save_solver(*solvers_[rung], group);
    archive.put_group(ladder_.prefix(rung, '/'), group);
  }
  gather_archives(device_.ranks(), archive);
  archive.put("exchange/stage_steps", Archive::Integers{stage_steps_});
  archive.put("exchange/rounds", Archive::Integers{rounds_});
  if (ladder_.size() == 1) return;
  archive.put("exchange/replicas", replicas_);
  archive.put("exchange/tried", attempted_);
  archive.put("exchange/accepted", accepted_);
}

void ReplicaSolver::restore(const Archive& archive, int stage) {
  stage_ = stage;
  stage_steps_ = driver::read_integer(archive, "exchange/stage_steps");
  rounds_ = driver::read_integer(archive, "exchange/rounds");
  if (const int size = ladder_.size(); size > 1) {
    replicas_ = archive.get<Archive::Integers>("exchange/replicas", size);
    attempted_ = archive.get<Archive::Integers>("exchange/tried", size - 1);
    accepted_ = archive.get<Archive::Integers>("exchange/accepted", size - 1);
  }
  for (int rung = 0; rung < ladder_.size(); ++rung) {
    if (!is_here(rung)) continue;
    driver::restore_solver(*solvers_[rung], load_group(archive, ladder_.prefix(rung, '/')), stage);
  }
}

void ReplicaSolver::describe(Report& report) const {
  int rung = 0;
  while (!is_here(rung)) ++rung;
  solvers_[rung]->describe(report);
}

}  // namespace roil::mdsim
