#include "roil/driver/loop/recorder.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "roil/driver/archive_scalars.hpp"
#include "roil/io/output/checkpoint.hpp"

namespace roil::driver {

Recorder::Recorder(const Parts& parts, const Archive* checkpoint)
    : parts_(parts),
      columns_(parts.simulation.columns()),
      checkpoint_interval_(parts.deck["output"]["checkpoint"]["every"]),
      log_schedule_(&parts.deck["output"]["log"]["every"]),
      checkpoint_schedule_(&checkpoint_interval_),
      log_(parts.folder.log(), parts.deck.units.unit(Quantity::time), columns_,
           checkpoint ? read_integer(*checkpoint, "output/log/bytes") : 0) {
  if (checkpoint) {
    last_row_step_ = read_integer(*checkpoint, "output/log/last_step");
    last_checkpoint_step_ = Clock::restore(*checkpoint).step;
  }
  for (const OutputPlan& output : parts.simulation.outputs()) {
    Series series{
        output, output.make ? output.make(parts.solver) : parts.solver.make_output(series_.size()),
        Schedule(output.every, output.per_decade)};
    if (checkpoint && !output.is_replaced) {
      series.output->restore(*checkpoint);
      parts.history.set_results(series.output->results());
      series.records = read_integer(*checkpoint, "output/" + series.plan.name + "/records");
      series.last_time = read_real(*checkpoint, "output/" + series.plan.name + "/last_time");
    }
    series.output->open(parts.folder.path(), series.records);
    series_.push_back(std::move(series));
  }
}

const StagePlan& Recorder::plan(const Clock& clock) const {
  return parts_.simulation.stages()[clock.stage];
}

bool Recorder::row_is_due(const Clock& clock) const {
  return clock.step != last_row_step_ &&
         (clock.has_ended(plan(clock)) || log_schedule_.falls_on(clock, plan(clock)));
}

/// Readers need strictly increasing times, so an instant has one record, written after any timeless
/// stages at that instant.
bool Recorder::is_due(const Series& series, const Clock& clock) const {
  if (series.plan.is_replaced) return clock.has_ended(plan(clock));
  if (clock.time <= series.last_time || series.schedule.is_off_in(plan(clock))) return false;
  const std::vector<StagePlan>& stages = parts_.simulation.stages();
  const bool has_ended = clock.has_ended(plan(clock));
  const std::size_t next = clock.stage + 1;
  if (has_ended && next < stages.size() && stages[next].is_timeless &&
      !series.schedule.is_off_in(stages[next])) {
    return false;
  }
  if (plan(clock).is_timeless || clock.settled || !series.plan.every) return has_ended;
  return series.schedule.falls_on(clock, plan(clock));
}

const std::vector<double>& Recorder::observe(const Clock& clock) {
  if (observed_at_ == std::pair(clock.stage, clock.step)) return observed_;
  observed_ = parts_.solver.observe();
  if (observed_.size() != columns_.size()) {
    throw std::logic_error(fmt::format("the solver gave {} columns, but its outline has {}",
                                       observed_.size(), columns_.size()));
  }
  for (std::size_t i = 0; i < observed_.size(); ++i) {
    observed_[i] *= columns_[i].scale;
    if (std::isfinite(observed_[i])) continue;
    throw InstabilityError(fmt::format("step {}: {} is not finite", clock.step, columns_[i].name));
  }
  observed_at_ = {clock.stage, clock.step};
  return observed_;
}

void Recorder::record(const Clock& clock) {
  io_.check();
  if (row_is_due(clock)) {
    const std::vector<double>& values = observe(clock);
    const double time = clock.time * parts_.deck.units.scale(Quantity::time);
    io_.submit([this, clock, time, values] {
      log_.append(clock.step, round_for_output(time), plan(clock).name, values);
    });
    parts_.history.add_row(clock.stage, values);
    last_row_step_ = clock.step;
  }
  for (Series& series : series_) {
    if (!is_due(series, clock)) continue;
    if (!series.plan.checks_itself) observe(clock);
    do {
      io_.submit(series.output->capture(clock.step, clock.time));
    } while (series.output->has_more());
    ++series.records;
    series.last_time = clock.time;
  }
}

bool Recorder::checkpoint_is_due(const Clock& clock) const {
  if (clock.step == last_checkpoint_step_) return false;
  if (checkpoint_interval_.interval_type == deck::IntervalType::wall_time) {
    return since_checkpoint_.seconds() >= checkpoint_interval_.number;
  }
  return checkpoint_schedule_.falls_on(clock, plan(clock));
}

void Recorder::checkpoint(const Clock& clock) {
  const Stopwatch stopwatch;
  observe(clock);
  // A checkpoint is as large as the state, so only one at a time may wait in memory.
  io_.drain();
  auto archive = std::make_shared<Archive>();
  save_solver(parts_.solver, *archive);
  parts_.identity.save(*archive);
  parts_.history.save(*archive);
  clock.save(*archive);
  archive->put("output/log/last_step", Archive::Integers{last_row_step_});
  for (const Series& series : series_) {
    series.output->save(*archive);
    parts_.history.set_results(series.output->results());
    archive->put("output/" + series.plan.name + "/records", Archive::Integers{series.records});
    archive->put("output/" + series.plan.name + "/last_time", Archive::Reals{series.last_time});
  }
  const auto write = [this, archive, stopwatch] {
    archive->put("output/log/bytes", Archive::Integers{sync_files()});
    write_checkpoint(parts_.folder.checkpoint(), *archive, parts_.folder.previous_checkpoint());
    checkpoint_seconds_ = std::max(checkpoint_seconds_.load(), stopwatch.seconds());
  };
  // Arrays on other ranks must be fetched by this thread, before those ranks step again.
  archive->lazy_arrays().empty() ? io_.submit(write) : write();
  last_checkpoint_step_ = clock.step;
  since_checkpoint_.lap();
}

Span Recorder::until_next(const Clock& clock) const {
  Span span = shorter(log_schedule_.until_next(clock, plan(clock)),
                      checkpoint_schedule_.until_next(clock, plan(clock)));
  if (plan(clock).is_timeless) return span;
  for (const Series& series : series_) {
    span = shorter(span, series.schedule.until_next(clock, plan(clock)));
  }
  return span;
}

std::int64_t Recorder::sync_files() {
  for (const Series& series : series_) series.output->sync();
  return log_.sync();
}

void Recorder::sync() {
  io_.submit([this] { sync_files(); });
  io_.drain();
}

void Recorder::finish() {
  io_.submit([this] {
    for (const Series& series : series_) series.output->finish();
    log_.sync();
  });
  io_.drain();
}

}  // namespace roil::driver
