#include "roil/fluidsim/solvers/steady_state.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include <fmt/core.h>

namespace roil::fluidsim {
namespace {

constexpr double unknown = std::numeric_limits<double>::infinity();
constexpr const char* steadiness_name = "flow/steadiness";

}  // namespace

Steadiness::Steadiness(Settings settings)
    : settings_(std::move(settings)), histories_(settings_.watched.size()) {}

void Steadiness::begin(double time) {
  times_.fill(time);
  count_ = 0;
  std::ranges::fill(histories_, History{});
}

/// Intervals grow with the stage's age, so that a slow change rises above rounding. Every other one
/// is longer by an irrational factor, so that no oscillation keeps time with them.
double Steadiness::next_interval() const {
  const double interval = std::max(settings_.interval, times_.back() / 12);
  return interval * (count_ % 2 ? std::numbers::sqrt2 : 1);
}

void Steadiness::note(double time, const std::vector<flow::Change>& changes) {
  ++count_;
  std::shift_left(times_.begin(), times_.end(), 1);
  times_.back() = time;
  for (std::size_t k = 0; k < histories_.size(); ++k) {
    History& history = histories_[k];
    std::shift_left(history.changes.begin(), history.changes.end(), 1);
    history.changes.back() = changes[k].change;
    history.size = changes[k].size;
    history.largest_size = std::max(history.largest_size, history.size);
  }
}

double Steadiness::remaining() const {
  if (count_ < kept) return unknown;
  double largest = 0;
  for (std::size_t k = 0; k < histories_.size(); ++k)
    largest = std::max(largest, remaining(settings_.watched[k], histories_[k]));
  return largest;
}

double Steadiness::remaining(const Watched& watched, const History& history) const {
  const double scale = watched.scale > 0 ? watched.scale : history.largest_size;
  if (scale == 0) return 0;
  const double noise = std::min(settings_.noise * history.size, tolerance() * scale / 2);
  const double usual = settings_.usual_interval;
  // A real change may be as small as the noise, unless the interval is long enough for the slowest
  // decay to show. The cap keeps a wide domain, whose flow diffusion doesn't govern, from waiting
  // long.
  const double telling =
      std::max(usual, std::min(20 * usual, watched.slowest * noise / (tolerance() * scale)));
  std::array<double, kept> rates{};
  for (int k = 0; k < kept; ++k) {
    const double interval = times_[k + 1] - times_[k];
    const double ignored = noise * std::min(1.0, interval / telling);
    rates[k] = std::max(history.changes[k] - ignored, 0.0) / interval;
  }
  const double age = std::max(times_.back(), std::isfinite(usual) ? usual : 0);
  double decay_time = std::min(watched.slowest, 100 * age), rate = 0;
  for (int k = 1; k < kept; ++k) {
    if (rates[k] == 0) continue;
    if (rates[k] >= rates[k - 1]) return unknown;
    const double apart = (times_[k + 1] - times_[k - 1]) / 2;
    decay_time = std::max(decay_time, apart / std::log(rates[k - 1] / rates[k]));
    rate = std::max(rate, rates[k]);
  }
  // The factor allows for a decay that is not quite exponential.
  return (1.5 * rate * decay_time + std::min(noise, history.changes.back())) / scale;
}

std::string Steadiness::warning() const {
  const double left = remaining();
  const std::string cause =
      count_ < kept
          ? fmt::format("it had {} of the {} comparisons that it takes to tell; shorten 'over' or",
                        count_, kept)
      : std::isinf(left)    ? "its changes were not dying away;"
      : left <= tolerance() ? "a prescribed velocity or force was still changing;"
                            : fmt::format("a change of up to {:.2g} was still to come;", left);
  return settings_.keys->located(
      fmt::format("the stage ended before the flow was steady: {} lengthen the stage", cause));
}

void Steadiness::save(Archive& archive) const {
  Archive::Reals values(times_.begin(), times_.end());
  values.push_back(static_cast<double>(count_));
  for (const History& history : histories_) {
    values.insert(values.end(), history.changes.begin(), history.changes.end());
    values.insert(values.end(), {history.size, history.largest_size});
  }
  archive.put(steadiness_name, std::move(values));
}

bool Steadiness::restore(const Archive& archive) {
  if (!archive.contains(steadiness_name)) return false;
  auto next =
      archive.get<Archive::Reals>(steadiness_name, (kept + 2) * (1 + histories_.size())).begin();
  for (double& time : times_) time = *next++;
  count_ = static_cast<std::int64_t>(*next++);
  for (History& history : histories_) {
    for (double& change : history.changes) change = *next++;
    history.size = *next++;
    history.largest_size = *next++;
  }
  return true;
}

}  // namespace roil::fluidsim
