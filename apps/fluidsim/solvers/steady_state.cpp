#include "roil/fluidsim/solvers/steady_state.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include <fmt/core.h>

namespace roil::fluidsim {
namespace {

constexpr double unknown = std::numeric_limits<double>::infinity();
constexpr const char* monitor_entry = "flow/steadiness";

}  // namespace

SteadyStateMonitor::SteadyStateMonitor(const SteadyCriterion& criterion)
    : criterion_(criterion), histories_(criterion.fields.size()) {}

void SteadyStateMonitor::reset(double time) {
  times_.fill(time);
  comparisons_ = 0;
  std::ranges::fill(histories_, History{});
}

// Intervals grow with the stage's age, so that a slow change rises above rounding. Every other
// interval is longer by an irrational factor, so that no oscillation aliases with the comparisons.
double SteadyStateMonitor::next_interval() const {
  const double interval = std::max(criterion_.min_interval, times_.back() / 12);
  return interval * (comparisons_ % 2 ? std::numbers::sqrt2 : 1);
}

void SteadyStateMonitor::record(double time, const std::vector<flow::Change>& changes) {
  ++comparisons_;
  std::shift_left(times_.begin(), times_.end(), 1);
  times_.back() = time;
  for (std::size_t k = 0; k < histories_.size(); ++k) {
    History& history = histories_[k];
    std::shift_left(history.changes.begin(), history.changes.end(), 1);
    history.changes.back() = changes[k].change;
    history.magnitude = changes[k].size;
    history.max_magnitude = std::max(history.max_magnitude, history.magnitude);
  }
}

double SteadyStateMonitor::remaining_change() const {
  if (comparisons_ < kept_intervals) return unknown;
  double largest = 0;
  for (std::size_t k = 0; k < histories_.size(); ++k)
    largest = std::max(largest, remaining_change(criterion_.fields[k], histories_[k]));
  return largest;
}

double SteadyStateMonitor::remaining_change(const SteadyCriterion::Field& field,
                                            const History& history) const {
  const double scale = field.scale > 0 ? field.scale : history.max_magnitude;
  if (scale == 0) return 0;
  const double noise =
      std::min(criterion_.noise * history.magnitude, criterion_.tolerance * scale / 2);
  const double default_interval = criterion_.default_interval;
  // Over a short interval, a real change may be as small as the noise. So the whole noise is
  // discounted only over an interval in which the slowest decay would show. That interval is
  // capped, or a wide domain, whose flow diffusion doesn't govern, would wait very long.
  const double significant_interval = std::max(
      default_interval, std::min(20 * default_interval,
                                 field.diffusion_time * noise / (criterion_.tolerance * scale)));
  std::array<double, kept_intervals> rates{};
  for (int k = 0; k < kept_intervals; ++k) {
    const double interval = times_[k + 1] - times_[k];
    const double ignored = noise * std::min(1.0, interval / significant_interval);
    rates[k] = std::max(history.changes[k] - ignored, 0.0) / interval;
  }
  const double age =
      std::max(times_.back(), std::isfinite(default_interval) ? default_interval : 0);
  double decay_time = std::min(field.diffusion_time, 100 * age), rate = 0;
  for (int k = 1; k < kept_intervals; ++k) {
    if (rates[k] == 0) continue;
    if (rates[k] >= rates[k - 1]) return unknown;
    const double time_apart = (times_[k + 1] - times_[k - 1]) / 2;
    decay_time = std::max(decay_time, time_apart / std::log(rates[k - 1] / rates[k]));
    rate = std::max(rate, rates[k]);
  }
  // The factor 1.5 allows for a decay that is not quite exponential.
  return (1.5 * rate * decay_time + std::min(noise, history.changes.back())) / scale;
}

std::string SteadyStateMonitor::warning() const {
  const double left = remaining_change();
  const std::string cause =
      comparisons_ < kept_intervals
          ? fmt::format("it had {} of the {} comparisons that it takes to tell; shorten 'over' or",
                        comparisons_, kept_intervals)
      : std::isinf(left) ? "its changes were not dying away;"
      : left <= criterion_.tolerance
          ? "a prescribed velocity or force was still changing;"
          : fmt::format("a change of up to {:.2g} was still to come;", left);
  return criterion_.keys->located(
      fmt::format("the stage ended before the flow was steady: {} lengthen the stage", cause));
}

void SteadyStateMonitor::save(Archive& archive) const {
  Archive::Reals values(times_.begin(), times_.end());
  values.push_back(static_cast<double>(comparisons_));
  for (const History& history : histories_) {
    values.insert(values.end(), history.changes.begin(), history.changes.end());
    values.insert(values.end(), {history.magnitude, history.max_magnitude});
  }
  archive.put(monitor_entry, std::move(values));
}

bool SteadyStateMonitor::restore(const Archive& archive) {
  if (!archive.contains(monitor_entry)) return false;
  auto next =
      archive.get<Archive::Reals>(monitor_entry, (kept_intervals + 2) * (1 + histories_.size()))
          .begin();
  for (double& time : times_) time = *next++;
  comparisons_ = static_cast<std::int64_t>(*next++);
  for (History& history : histories_) {
    for (double& change : history.changes) change = *next++;
    history.magnitude = *next++;
    history.max_magnitude = *next++;
  }
  return true;
}

}  // namespace roil::fluidsim
