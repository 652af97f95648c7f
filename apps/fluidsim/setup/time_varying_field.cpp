#include "roil/fluidsim/setup/time_varying_field.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace roil::fluidsim {
namespace {

/// A low-discrepancy sequence in [0, 1). Unlike evenly spaced samples, it aliases with no period.
double golden_sequence(int index) { return std::fmod((index + 1) * std::numbers::phi, 1.0); }

/// A time within part number `index` of `count` equal parts of an interval.
double stratified_time(double from, double to, int index, int count) {
  return from + (to - from) * (index + golden_sequence(index)) / count;
}

constexpr int point_samples = 24, time_samples = 1000;

}  // namespace

TimeVaryingField::TimeVaryingField(const deck::Value& key, flow::Field<Vec3d> field,
                                   const std::vector<Vec3d>& points, double run_length)
    : key_(&key), field_(std::move(field)) {
  if (points.empty()) return;
  const auto count = static_cast<double>(points.size());
  for (int k = 0; k < point_samples && k < count; ++k)
    points_.push_back(points[static_cast<std::size_t>(golden_sequence(k) * count)]);
  Vec3d most_varying = points.front();
  double max_difference = 0;
  for (const Vec3d point : points) {
    const Vec3d first = field_(point, 0);
    for (int k = 0; k < 4; ++k) {
      const double change = norm(field_(point, stratified_time(0, run_length, k, 4)) - first);
      if (change > max_difference) max_difference = change, most_varying = point;
    }
  }
  points_.push_back(most_varying);
}

double TimeVaryingField::frequency(double scale, double run_length) const {
  constexpr double delta = 0.05;
  std::vector<double> rates(time_samples);
  double swing_rate = 0;
  for (const Vec3d point : points_) {
    const Vec3d first = field_(point, 0);
    Vec3d last = first;
    double path = 0, excursion = 0;
    for (int k = 0; k < time_samples; ++k) {
      const double time = stratified_time(delta, run_length - delta, k, time_samples);
      const Vec3d before = field_(point, time - delta), now = field_(point, time),
                  after = field_(point, time + delta);
      const double slope = norm(after - before) / (2 * delta),
                   curvature = norm(after + before - now * 2.0) / (delta * delta);
      // A sine of amplitude A and frequency w has a slope of up to A w, and a curvature of A w^2.
      rates[k] = std::max({rates[k], slope / scale, std::sqrt(curvature / scale)});
      path += norm(now - last);
      excursion = std::max(excursion, norm(now - first));
      last = now;
    }
    // Samples miss the slopes of a square wave, so the path that the value travels is measured too.
    // That of a sine grows by 2 / pi of the amplitude in each radian. One excursion is not counted.
    swing_rate =
        std::max(swing_rate, (path - 2 * excursion) / (scale * run_length) * std::numbers::pi / 2);
  }
  // The highest 0.5% of the rates are dropped, as those of single jumps and kinks.
  const auto typical = rates.end() - time_samples / 200;
  std::ranges::nth_element(rates, typical);
  return std::max(*typical, swing_rate);
}

double TimeVaryingField::max_magnitude(double time) const {
  double largest = 0;
  for (const Vec3d point : points_) largest = std::max(largest, norm(field_(point, time)));
  return largest;
}

double TimeVaryingField::max_change(double from, double to) const {
  double largest = 0;
  for (const Vec3d point : points_) {
    const Vec3d first = field_(point, from);
    for (int k = 0; k < time_samples; ++k)
      largest = std::max(largest,
                         norm(field_(point, stratified_time(from, to, k, time_samples)) - first));
  }
  return largest;
}

bool TimeVaryingField::is_smooth(double from, double to, double resolution) const {
  const int count = std::max(4, static_cast<int>(std::ceil((to - from) / resolution)));
  double size = 0, change = 0, misfit = 0;
  for (const Vec3d point : points_) {
    const Vec3d first = field_(point, from), middle = field_(point, (from + to) / 2) - first,
                last = field_(point, to) - first;
    size = std::max(size, norm(first));
    for (int k = 0; k < count; ++k) {
      const double fraction = stratified_time(0, 1, k, count);
      const Vec3d found = field_(point, from + (to - from) * fraction) - first;
      const Vec3d parabola =
          middle * (4 * fraction * (1 - fraction)) + last * (fraction * (2 * fraction - 1));
      change = std::max(change, norm(found));
      misfit = std::max(misfit, norm(found - parabola));
    }
  }
  // The last two terms allow for rounding and underflow.
  return misfit <= 0.1 * change + 1e-9 * size + 1e-24;
}

}  // namespace roil::fluidsim
