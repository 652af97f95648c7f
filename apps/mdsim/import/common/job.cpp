#include "roil/mdsim/import/common/job.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "roil/mdsim/setup/values.hpp"
#include "roil/model/errors.hpp"

namespace roil::mdsim::importer {
namespace {

void collect_leaves(const Entry& entry, const std::string& path,
                    std::map<std::string, const Entry*>& leaves) {
  if (entry.children.empty() || entry.is_list) {
    leaves[path] = &entry;
    return;
  }
  for (const Entry& child : entry.children) collect_leaves(child, path + "." + child.name, leaves);
}

std::map<std::string, const Entry*> physical_settings(const ImportedRun& run) {
  std::map<std::string, const Entry*> leaves;
  for (const char* name : {"system", "forces", "alchemy"}) {
    if (const Entry* entry = run.shared.find(name)) collect_leaves(*entry, name, leaves);
  }
  // The accuracy is no part of the model.
  leaves.erase("forces.electrostatics.tolerance");
  leaves.erase("alchemy.every");
  return leaves;
}

void compare_settings(ImportedRun& run, const ImportedRun& reference, Problems& problems) {
  auto own = physical_settings(run), used = physical_settings(reference);
  for (const auto& [path, entry] : used) own.emplace(path, nullptr);
  const auto show = [](const Entry* entry) { return entry ? entry->flow() : "unset"; };
  for (const auto& [path, entry] : own) {
    const Entry* other = used[path];
    if (show(entry) == show(other)) continue;
    if (run.is_minimization) {
      run.stage.note(fmt::format("This minimisation shares the deck's {}, which is {} and not {}.",
                                 path, show(other), show(entry)));
      continue;
    }
    problems.add(fmt::format(
        "{}: gives {} as {}, but {} as {}; all stages of a deck share it, so import these runs "
        "separately",
        entry ? entry->place : run.stage.place, path, show(entry),
        other ? other->place : reference.stage.place, show(other)));
  }
}

void add_outputs(Entry& deck, const ImportedRun& run) {
  const Entry* outputs = run.shared.find("output");
  if (!outputs) return;
  Entry& all = deck.at("output", outputs->place);
  for (const Entry& output : outputs->children) {
    const Entry* used = all.find(output.name);
    if (!used) {
      all.children.push_back(output);
    } else if (used->flow() != output.flow() && !run.is_minimization) {
      all.note(
          "All stages share these outputs. Where runs differed, the last one's settings hold.");
    }
  }
}

double temperature_at(const std::vector<TemperaturePoint>& course, double step, bool is_end) {
  // Two points at one step make a jump: a piece ends at the first, and the next starts at the last.
  const auto next = std::ranges::find_if(course, [&](TemperaturePoint point) {
    return is_end ? point.step >= step : point.step > step;
  });
  if (next == course.begin()) return next->temperature;
  const TemperaturePoint previous = *(next - 1);
  if (next == course.end()) return previous.temperature;
  return std::lerp(previous.temperature, next->temperature,
                   (step - previous.step) / (next->step - previous.step));
}

}  // namespace

void Problems::add(const std::string& message) {
  if (seen_.insert(message).second) messages_.push_back(message);
}

void Problems::raise() const {
  constexpr std::size_t most_shown = 100;
  if (messages_.empty()) return;
  const auto shown = static_cast<std::ptrdiff_t>(std::min(messages_.size(), most_shown));
  std::string text = fmt::to_string(fmt::join(messages_.begin(), messages_.begin() + shown, "\n"));
  if (messages_.size() > most_shown) text += fmt::format("\nand {} more", messages_.size() - shown);
  throw InputError(text);
}

void combine_runs(Job& job) {
  std::vector<ImportedRun>& runs = job.runs;
  if (std::ranges::any_of(runs, &ImportedRun::has_steps)) {
    std::erase_if(runs, [](const ImportedRun& run) { return !run.has_steps; });
  } else {
    runs.resize(1);
    job.deck.note("There are no steps to run, so this deck serves `mdsim energy`.");
  }
  const auto dynamics = std::find_if(runs.rbegin(), runs.rend(),
                                     [](const ImportedRun& run) { return !run.is_minimization; });
  const ImportedRun& reference = dynamics == runs.rend() ? runs.back() : *dynamics;
  job.deck.merge(reference.shared);
  std::for_each(runs.rbegin(), runs.rend(), [&](const auto& run) { add_outputs(job.deck, run); });

  std::set<std::string> names;
  for (ImportedRun& run : runs) {
    if (const Entry* seed = run.shared.find("seed"); seed && !job.deck.find("seed")) {
      job.deck.children.push_back(*seed);
    }
    if (!run.has_steps) continue;
    compare_settings(run, reference, job.problems);
    std::string name = run.name;
    for (int n = 2; !names.insert(name).second; ++n) name = fmt::format("{}_{}", run.name, n);
    Entry& stage = job.deck.append("stages", run.stage.place) = run.stage;
    stage.children.push_front({.name = "name", .value = yaml_text(name), .place = stage.place});
  }
}

void set_coupling_time(Entry& keys, double tau, double timestep, std::string_view unit,
                       const std::string& place) {
  const double least = min_coupling_steps * timestep;
  Entry& entry = keys.set("tau", yaml_number(std::max(tau, least), unit), place);
  if (tau >= least * (1 - 1e-9)) return;
  entry.note(fmt::format("tau is raised from {} to {} steps.", yaml_number(tau, unit),
                         min_coupling_steps));
}

void set_pme_tolerance(Entry& shared, double tolerance, std::string_view replaced,
                       const std::string& place) {
  constexpr double tightest = 1e-8;
  shared.set("forces.electrostatics.method", "pme", place);
  shared
      .set("forces.electrostatics.tolerance",
           fmt::format("{:.1e}", std::clamp(tolerance, tightest, default_pme_tolerance)), place)
      .note(fmt::format("The tolerance replaces {}.", replaced));
}

void add_annealed_run(Job& job, const ImportedRun& run, std::int64_t steps,
                      const std::vector<TemperaturePoint>& course, const std::string& place) {
  std::set<std::int64_t> ends{steps};
  for (const TemperaturePoint point : course) {
    if (point.step >= 1 && point.step < static_cast<double>(steps)) {
      ends.insert(std::llround(point.step));
    }
  }
  std::int64_t start = 0;
  for (const std::int64_t end : ends) {
    ImportedRun& piece = job.runs.emplace_back(run);
    if (start > 0) {
      piece.stage.erase("velocities");
      piece.stage.comment.clear();
      piece.stage.note(
          fmt::format("{} goes on: each stage has one ramp of the temperature.", place));
    }
    piece.stage.set("steps", std::to_string(end - start));
    const double first = temperature_at(course, static_cast<double>(start), false),
                 last = temperature_at(course, static_cast<double>(end), true);
    const auto set_ramp = [&](Entry& thermostat) {
      thermostat.set("temperature", yaml_number(first, "K"), place);
      if (last != first) thermostat.set("final_temperature", yaml_number(last, "K"), place);
    };
    for (Entry& key : piece.stage.children) {
      if (key.name == "thermostat") set_ramp(key);
      if (key.name == "thermostats") std::ranges::for_each(key.children, set_ramp);
    }
    start = end;
  }
}

}  // namespace roil::mdsim::importer
