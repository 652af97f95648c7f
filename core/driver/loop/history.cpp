#include "roil/driver/loop/history.hpp"

#include <algorithm>
#include <regex>
#include <set>
#include <span>

#include <fmt/core.h>

#include "roil/driver/archive_scalars.hpp"
#include "roil/driver/json_file.hpp"

namespace roil::driver {
namespace {

constexpr const char* warnings_entry = "run/warnings";
const std::string ended_group = "stages/ended/";

std::string group_of(std::size_t stage) { return fmt::format("stages/{}/", stage); }

}  // namespace

History::History(const Simulation& simulation, const Console& console)
    : simulation_(simulation), console_(console), columns_(simulation.columns()) {}

History::Stage& History::reach(int stage) {
  while (std::ssize(stages_) <= stage) {
    if (!stages_.empty()) stages_.back().estimates = latest_estimates();
    averages_.clear();
    stages_.emplace_back();
  }
  return stages_[stage];
}

std::vector<History::Estimate> History::latest_estimates() const {
  std::vector<Estimate> estimates(columns_.size());
  for (std::size_t i = 0; i < averages_.size(); ++i) {
    estimates[i] = {averages_[i].mean(), averages_[i].error().value_or(NAN)};
  }
  return estimates;
}

void History::add_row(int stage, const std::vector<double>& values) {
  if (simulation_.stages()[stage].is_timeless) return;
  reach(stage);
  averages_.resize(columns_.size());
  for (std::size_t i = 0; i < averages_.size(); ++i) averages_[i].add(values[i]);
}

void History::add_wall_time(const Clock& clock, double seconds) {
  Stage& stage = reach(clock.stage);
  stage.done = clock.in_stage();
  stage.seconds += seconds;
}

void History::set_results(const std::vector<StageResult>& results) {
  for (const StageResult& result : results) results_[result.stage][result.name] = result.value;
}

void History::add_earlier_warnings(const std::vector<std::string>& warnings) {
  earlier_warnings_.insert(earlier_warnings_.end(), warnings.begin(), warnings.end());
}

/// Each command repeats the warnings about its deck, whose lines may have moved.
std::vector<std::string> History::warnings() const {
  const std::regex place(R"(^(.*?:\d+:\d+|--set .*?): )");
  std::vector<std::string> all;
  std::set<std::string> seen;
  for (const auto* list : {&earlier_warnings_, &console_.warnings()}) {
    for (const std::string& warning : *list) {
      if (seen.insert(std::regex_replace(warning, place, "")).second) all.push_back(warning);
    }
  }
  return all;
}

void History::summarize(Report& summary) const {
  summary["speed"] = Report::object();
  summary["stages"] = Report::object();
  Stage timed;
  for (std::size_t index = 0; index < stages_.size(); ++index) {
    const Stage& stage = stages_[index];
    const StagePlan& plan = simulation_.stages()[index];
    Report& report = summary["stages"][plan.name];
    report["steps"] = stage.done.steps;
    report["seconds"] = stage.seconds;
    add_speed(report, simulation_, stage.done, stage.seconds);
    const std::vector<Estimate> estimates =
        index + 1 < stages_.size() ? stage.estimates : latest_estimates();
    for (std::size_t i = 0; i < estimates.size(); ++i) {
      if (std::isnan(estimates[i].mean)) continue;
      Report& entry = report["averages"][columns_[i].name];
      entry["mean"] = estimates[i].mean;
      entry["error"] = std::isnan(estimates[i].error) ? Report() : Report(estimates[i].error);
    }
    if (const auto found = results_.find(index); found != results_.end()) {
      for (const auto& [name, value] : found->second) report[name] = value;
    }
    if (plan.is_timeless) continue;
    timed.done = {timed.done.steps + stage.done.steps, timed.done.time + stage.done.time};
    timed.seconds += stage.seconds;
  }
  add_speed(summary["speed"], simulation_, timed.done, timed.seconds);
  summary["warnings"] = Report::list(warnings());
}

/// All ended stages share a few arrays, so the number of a checkpoint's entries doesn't grow with
/// them.
void History::save_ended_stages(Archive& archive) const {
  const std::span ended = std::span(stages_).first(stages_.size() - 1);
  if (ended.empty()) return;
  Archive::Integers steps;
  Archive::Reals times, seconds;
  for (const Stage& stage : ended) {
    steps.push_back(stage.done.steps);
    times.push_back(stage.done.time);
    seconds.push_back(stage.seconds);
  }
  archive.put(ended_group + "steps", steps);
  archive.put(ended_group + "time", times);
  archive.put(ended_group + "seconds", seconds);
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    Archive::Reals pairs;
    for (const Stage& stage : ended) {
      pairs.insert(pairs.end(), {stage.estimates[i].mean, stage.estimates[i].error});
    }
    archive.put(ended_group + "means_and_errors/" + columns_[i].name, pairs);
  }
}

void History::restore_ended_stages(const Archive& archive) {
  if (!archive.contains(ended_group + "steps")) return;
  const auto& steps = archive.get<Archive::Integers>(ended_group + "steps");
  const auto& times = archive.get<Archive::Reals>(ended_group + "time");
  const auto& seconds = archive.get<Archive::Reals>(ended_group + "seconds");
  for (std::size_t index = 0; index < steps.size(); ++index) {
    Stage& stage = stages_.emplace_back();
    stage.done = {steps[index], times.at(index)};
    stage.seconds = seconds.at(index);
    for (const Column& column : columns_) {
      const auto& pairs =
          archive.get<Archive::Reals>(ended_group + "means_and_errors/" + column.name);
      stage.estimates.push_back({pairs.at(2 * index), pairs.at(2 * index + 1)});
    }
  }
  stages_.emplace_back();
}

void History::save(Archive& archive) const {
  archive.put(warnings_entry, to_text(warnings()));
  if (stages_.empty()) return;
  save_ended_stages(archive);
  const Stage& latest = stages_.back();
  const std::string group = group_of(stages_.size() - 1);
  archive.put(group + "steps", Archive::Integers{latest.done.steps});
  archive.put(group + "time", Archive::Reals{latest.done.time});
  archive.put(group + "seconds", Archive::Reals{latest.seconds});
  for (std::size_t i = 0; i < averages_.size(); ++i) {
    averages_[i].save(archive, group + "averages/" + columns_[i].name);
  }
}

void History::restore(const Archive& archive) {
  if (archive.contains(warnings_entry)) {
    add_earlier_warnings(Json::parse(archive.get<std::string>(warnings_entry)));
  }
  restore_ended_stages(archive);
  // Release 0.1 gave each stage a group of its own.
  for (int index = std::max<int>(0, std::ssize(stages_) - 1);
       archive.contains(group_of(index) + "steps"); ++index) {
    Stage& stage = reach(index);
    const std::string group = group_of(index);
    stage.done = {read_integer(archive, group + "steps"), read_real(archive, group + "time")};
    stage.seconds = read_real(archive, group + "seconds");
    for (const Column& column : columns_) {
      if (auto average = BlockAverage::restore(archive, group + "averages/" + column.name)) {
        averages_.push_back(std::move(*average));
      }
    }
  }
}

void add_speed(Report& report, const Simulation& simulation, Span done, double seconds) {
  if (done.steps == 0) return;
  report["us_per_step"] = 1e6 * seconds / static_cast<double>(done.steps);
  if (const auto windows = static_cast<double>(simulation.windows()); windows > 1)
    report["us_per_window_step"] = 1e6 * seconds / (windows * static_cast<double>(done.steps));
  if (done.time == 0) return;
  const Rate rate = simulation.rate(done, seconds);
  report[rate.key] = rate.value;
}

}  // namespace roil::driver
