#include "roil/md/neighbors/verlet_buffer.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>

#include "roil/md/state/atoms.hpp"

namespace roil::md {
namespace {

constexpr std::array<int, 11> intervals = {1, 2, 4, 5, 10, 20, 25, 40, 50, 100, 200};
constexpr int longest_prune_interval = 20;

/// As a share of the cutoff.
constexpr double least_buffer = 0.01;
/// The RMS force that missed pairs may lack, over the RMS force, for each of the two lists.
constexpr double force_tolerance = 3e-5;
/// No buffer is widened to miss fewer pairs per atom than this.
constexpr double negligible_pairs = 1e-7;

/// A normal distribution reaches 8 deviations once in 1e13 times, but a liquid's has longer tails.
/// Among more atoms the farthest goes further, while its missed pairs count for less.
double outlier_deviations(int atoms) { return 8 + 2 * std::log10(std::max(atoms / 1e5, 1.0)); }

/// The least u for which max(x - u, 0) has at most the given mean, for a standard normal x.
double threshold_for_excess(double mean) {
  constexpr double step = 0.02;
  static const auto means = [] {
    using std::numbers::inv_sqrtpi, std::numbers::sqrt2;
    std::array<double, 400> table{};
    for (std::size_t k = 0; k < table.size(); ++k) {
      const double u = step * static_cast<double>(k);
      table[k] = inv_sqrtpi / sqrt2 * std::exp(-u * u / 2) - u * std::erfc(u / sqrt2) / 2;
    }
    return table;
  }();
  const auto found = std::lower_bound(means.begin(), means.end(), mean, std::greater{});
  return step * static_cast<double>(found - means.begin());
}

/// The deviation along one axis of the normal distribution with the same ratio of moments. In a
/// mixture, this leans towards the fast atoms, which are the ones that cross a buffer.
double deviation(double second, double fourth) {
  return second > 0 ? std::sqrt(fourth / (5 * second)) : 0;
}

}  // namespace

double ListPlanner::statistical_buffer(double deviation, double mean_square_force) const {
  if (deviation == 0) return 0;
  const Conditions& given = conditions_;
  // Relative motion has the deviation sigma, and takes a missed pair about 0.6 sigma inside.
  const double sigma = std::numbers::sqrt2 * deviation;
  const double last = static_cast<double>(given.edge_forces.size()) - 1;
  const double depth = std::min(std::ceil(0.6 * sigma / (edge_depth * given.cutoff) * last), last);
  const double lacking = given.edge_forces[static_cast<int>(depth)];
  double missed = given.missed_pairs;
  if (lacking > 0) {
    double tolerable = square(force_tolerance) * mean_square_force / lacking;
    // Where that is less than one pair in all, a single one breaks the tolerance, and must be rare.
    tolerable *= std::pow(std::min(tolerable * given.atoms / 2, 1.0), 3);
    missed = std::min(missed, std::max(tolerable, negligible_pairs));
  }
  // The pairs that start beyond the buffer and end inside the cutoff number
  // 4 pi rc^2 density sigma <max(x - buffer / sigma, 0)>.
  const double exposed = 4 * std::numbers::pi * square(given.cutoff) * given.density * sigma;
  return sigma * threshold_for_excess(missed / exposed);
}

ListLimits ListPlanner::exact_limits(double inner_buffer, double outer_buffer) const {
  // Two atoms share each buffer, and a tenth of it is left for the box to shrink by.
  const double cutoff = conditions_.cutoff, margin = outer_buffer - inner_buffer;
  return {cutoff + inner_buffer, cutoff + outer_buffer, 0.45 * inner_buffer, 0.45 * margin,
          1 - 0.1 * margin / (cutoff + outer_buffer)};
}

double ListPlanner::widest() const {
  const double cutoff = conditions_.cutoff;
  // In a large system, a narrower buffer costs no time and saves memory.
  const double share = conditions_.atoms > large_system ? 0.25 : 0.35;
  return cutoff + std::clamp(std::cbrt(1 / conditions_.density), share * cutoff, cutoff);
}

ListPlan ListPlanner::exact_plan() const {
  if (std::isinf(conditions_.cutoff)) {
    // With all pairs listed, a rebuild only brings the coordinates back near the origin.
    constexpr double all = far_away / 10;
    return {1000, 1000, {all, all, all, all, 0}};
  }
  const double room = widest() - conditions_.cutoff;
  return {5, 20, exact_limits(0.35 * room, 0.8 * room)};
}

/// Per atom and step, in units of the time that a cluster's row takes for each atom in the cube of
/// its reach. The weights are those of an H100.
double ListPlanner::cost(const ListPlan& plan) const {
  const Conditions& given = conditions_;
  const double spacing = std::cbrt(1 / given.density);
  const auto atoms_within = [&](double radius) { return square(radius) * radius * given.density; };
  const double outer = atoms_within(plan.limits.outer_radius + spacing) * (given.by_atom ? 2 : 1);
  const double forces = given.by_atom ? 2.3 * atoms_within(plan.limits.inner_radius)
                                      : atoms_within(plan.limits.inner_radius + spacing);
  const double prune = 0.4 * outer + 10;
  const double rebuild = 1.4 * outer + 90 + 4e7 / given.atoms;
  return given.pair_cost * forces + prune / plan.prune_interval + rebuild / plan.rebuild_interval;
}

ListPlan ListPlanner::plan(const Motion& motion) const {
  const double cutoff = conditions_.cutoff;
  if (std::isinf(cutoff)) return exact_plan();
  struct Need {
    int steps;
    double spread, statistical, exact;
  };
  std::array<Need, intervals.size()> needs{};
  std::ranges::transform(intervals, needs.begin(), [&](int steps) {
    const double spread = motion.spread * std::pow(steps, motion.exponent);
    return Need{steps, spread, statistical_buffer(spread, motion.mean_square_force),
                std::max(least_buffer * cutoff, motion.outlier_speed * steps / 0.45)};
  });

  const double room = widest() - cutoff, outlying = outlier_deviations(conditions_.atoms);
  ListPlan best{1, 2, exact_limits(0.4 * room, room)};
  double least_cost = std::numeric_limits<double>::infinity();
  for (const Need& prune : needs) {
    for (const Need& rebuild : needs) {
      if (prune.steps > longest_prune_interval || rebuild.steps % prune.steps != 0) continue;
      const double inner = std::max(prune.statistical, prune.exact);
      const double outer = std::max(rebuild.statistical, inner + rebuild.exact);
      if (outer > room || rebuild.steps == prune.steps) continue;
      ListPlan plan{prune.steps, rebuild.steps, exact_limits(inner, outer)};
      ListLimits& limits = plan.limits;
      limits.inner_displacement = std::max(limits.inner_displacement, outlying * prune.spread);
      limits.outer_displacement = std::max(limits.outer_displacement, outlying * rebuild.spread);
      if (const double found = cost(plan); found < least_cost) least_cost = found, best = plan;
    }
  }
  return best;
}

ListPlanner::Motion ListPlanner::learn(const Motion& before, const ListPlan& plan,
                                       const DisplacementSums& sums, double farthest_inner,
                                       double farthest_outer) const {
  const double prune = plan.prune_interval, rebuild = plan.rebuild_interval;
  // Few atoms give noisy figures, so each is forgotten only by degrees.
  const auto expected = [&](double steps) {
    return 0.85 * before.spread * std::pow(steps, before.exponent);
  };
  const double inner = std::max(deviation(sums.inner_second, sums.inner_fourth), expected(prune));
  const double outer = std::max(deviation(sums.outer_second, sums.outer_fourth), expected(rebuild));

  Motion motion{.outlier_speed = 0.7 * before.outlier_speed};
  if (inner > 0 && outer > 0 && rebuild > prune) {
    // Between free flight, with an exponent of 1, and rattling in a cage.
    motion.exponent = std::clamp(std::log(outer / inner) / std::log(rebuild / prune), 0.25, 1.0);
    motion.spread = std::max(inner / std::pow(prune, motion.exponent),
                             outer / std::pow(rebuild, motion.exponent));
  }
  const double outlying = outlier_deviations(conditions_.atoms);
  if (farthest_inner > outlying * inner || farthest_outer > outlying * outer) {
    const double speed = std::max(farthest_inner / prune, farthest_outer / rebuild);
    motion.outlier_speed = std::max(motion.outlier_speed, 1.25 * speed);
  }
  return motion;
}

ListPlanner::Motion ListPlanner::learn_from_halt(Motion before, const ListPlan& plan,
                                                 unsigned reasons) {
  double speed = 0;
  if (reasons & Clock::left_outer_list) {
    speed = plan.limits.outer_displacement / plan.rebuild_interval;
  }
  if (reasons & Clock::left_inner_list) {
    speed = std::max(speed, plan.limits.inner_displacement / plan.prune_interval);
  }
  before.outlier_speed = std::max(before.outlier_speed, 1.5 * speed);
  return before;
}

}  // namespace roil::md
