#pragma once

#include <array>

#include "roil/md/state/control.hpp"

namespace roil::md {

/// The pair lists are renewed at the multiples of these intervals, in steps.
struct ListPlan {
  int prune_interval, rebuild_interval;
  ListLimits limits;
};

/// Chooses the lists' buffers and intervals from how the atoms are seen to move.
///
/// Most atoms move alike, and their buffer is statistical: few pairs cross the cutoff unlisted, and
/// the force that they lack is a small share of the typical one. An atom far outside that
/// distribution gets a buffer that it can't cross at all. Of the intervals, the cheapest is taken.
class ListPlanner {
 public:
  /// The mean square of a pair's force, at even steps from the cutoff to `edge_depth` of it inside.
  using EdgeForces = std::array<double, 33>;
  static constexpr double edge_depth = 0.25;

  struct Conditions {
    /// Infinite, to list all pairs.
    double cutoff;
    double density, missed_pairs;
    int atoms;
    bool by_atom;
    /// What a listed pair costs, if one of Lennard-Jones in the same kind of list costs one.
    double pair_cost;
    EdgeForces edge_forces;
  };

  /// What the planner has learnt, which a checkpoint keeps. The displacement along one axis after
  /// t steps has the deviation `spread` t^`exponent`.
  struct Motion {
    double spread = 0, exponent = 1;
    /// The distance per step of the fastest atom outside the distribution.
    double outlier_speed = 0;
    double mean_square_force = 0;
  };

  explicit ListPlanner(const Conditions& conditions) : conditions_(conditions) {}

  ListPlan plan(const Motion& motion) const;
  /// A plan under which no pair is ever missed, for motion that follows no statistics.
  ListPlan exact_plan() const;
  /// The largest outer radius of any plan.
  double widest() const;

  /// After a whole interval under `plan`.
  Motion learn(const Motion& before, const ListPlan& plan, const DisplacementSums& sums,
               double farthest_inner, double farthest_outer) const;
  /// After an atom went past one of the plan's limits.
  static Motion learn_from_halt(Motion before, const ListPlan& plan, unsigned reasons);

 private:
  double statistical_buffer(double deviation, double mean_square_force) const;
  ListLimits exact_limits(double inner_buffer, double outer_buffer) const;
  double cost(const ListPlan& plan) const;

  Conditions conditions_;
};

}  // namespace roil::md
