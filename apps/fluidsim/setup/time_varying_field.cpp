#include "roil/fluidsim/setup/time_varying_field.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace roil::fluidsim {
namespace {

/// From 0 to 1, in the golden ratio's sequence, which keeps time with no period.
double scattered(int index) { return std::fmod((index + 1) * std::numbers::phi, 1.0); }

/// One time in each of `count` equal parts.
double trial_time(double from, double to, int index, int count) {
  return from + (to - from) * (index + scattered(index)) / count;
}

constexpr int kept_places = 24, trial_times = 1000;

}  // namespace

Drive::Drive(const deck::Value& key, flow::Field<Vec3d> field, const std::vector<Vec3d>& places,
             double length)
    : key_(&key), field_(std::move(field)) {
  if (places.empty()) return;
  const auto count = static_cast<double>(places.size());
  for (int k = 0; k < kept_places && k < count; ++k)
    places_.push_back(places[static_cast<std::size_t>(scattered(k) * count)]);
  Vec3d liveliest = places.front();
  double most = 0;
  for (const Vec3d place : places) {
    const Vec3d first = field_(place, 0);
    for (int k = 0; k < 4; ++k) {
      const double change = norm(field_(place, trial_time(0, length, k, 4)) - first);
      if (change > most) most = change, liveliest = place;
    }
  }
  places_.push_back(liveliest);
}

double Drive::frequency(double scale, double length) const {
  constexpr double nudge = 0.05;
  std::vector<double> rates(trial_times);
  double swings = 0;
  for (const Vec3d place : places_) {
    const Vec3d first = field_(place, 0);
    Vec3d last = first;
    double path = 0, reach = 0;
    for (int k = 0; k < trial_times; ++k) {
      const double time = trial_time(nudge, length - nudge, k, trial_times);
      const Vec3d before = field_(place, time - nudge), now = field_(place, time),
                  after = field_(place, time + nudge);
      const double slope = norm(after - before) / (2 * nudge),
                   curvature = norm(after + before - now * 2.0) / (nudge * nudge);
      rates[k] = std::max({rates[k], slope / scale, std::sqrt(curvature / scale)});
      path += norm(now - last);
      reach = std::max(reach, norm(now - first));
      last = now;
    }
    // A square wave has no slope to show. Beyond one way there and back, the path of a sine grows
    // by 2 / pi of its amplitude in each radian.
    swings = std::max(swings, (path - 2 * reach) / (scale * length) * std::numbers::pi / 2);
  }
  const auto typical = rates.end() - trial_times / 200;
  std::ranges::nth_element(rates, typical);
  return std::max(*typical, swings);
}

double Drive::size(double time) const {
  double largest = 0;
  for (const Vec3d place : places_) largest = std::max(largest, norm(field_(place, time)));
  return largest;
}

double Drive::largest_change(double from, double to) const {
  double largest = 0;
  for (const Vec3d place : places_) {
    const Vec3d first = field_(place, from);
    for (int k = 0; k < trial_times; ++k)
      largest =
          std::max(largest, norm(field_(place, trial_time(from, to, k, trial_times)) - first));
  }
  return largest;
}

bool Drive::is_smooth(double from, double to, double resolution) const {
  const int count = std::max(4, static_cast<int>(std::ceil((to - from) / resolution)));
  double size = 0, change = 0, miss = 0;
  for (const Vec3d place : places_) {
    const Vec3d first = field_(place, from), middle = field_(place, (from + to) / 2) - first,
                last = field_(place, to) - first;
    size = std::max(size, norm(first));
    for (int k = 0; k < count; ++k) {
      const double share = trial_time(0, 1, k, count);
      const Vec3d found = field_(place, from + (to - from) * share) - first;
      const Vec3d parabola = middle * (4 * share * (1 - share)) + last * (share * (2 * share - 1));
      change = std::max(change, norm(found));
      miss = std::max(miss, norm(found - parabola));
    }
  }
  // The last two terms are rounding and underflow.
  return miss <= 0.1 * change + 1e-9 * size + 1e-24;
}

}  // namespace roil::fluidsim
