#pragma once

// A restraint on one variable, and the work that it does as its target moves.

#include <cstdint>

#include "roil/md/state/ramp.hpp"
#include "roil/model/molecules/bonded/term.hpp"
#include "roil/model/molecules/settings.hpp"

namespace roil::md {

struct RestraintState {
  /// What is added to the target at the start, the work of the steps taken, and the variable's
  /// value in the last of them.
  double origin, work, last_value;
  /// As of the last evaluation: the value and the target, the energy and its derivative, and the
  /// further work.
  double value, target, energy, slope, new_work;

  ROIL_INLINE void take_step() { work += new_work, last_value = value; }
};

struct VariableRestraint {
  using Shape = CollectiveRestraint::Shape;
  using Start = CollectiveRestraint::Start;

  Shape shape;
  Start start;
  /// The index of its variable's value.
  int node;
  bool is_periodic;
  /// How far the target moves, and the share of that which it has come by each step.
  double travel;
  Ramp progress;

  /// `last_step` is the last that was taken, or negative before the first. The work is the change
  /// of the energy that comes of the target's move since then, by the trapezoid rule.
  ROIL_INLINE void evaluate(double value, double k, double target, std::int64_t step,
                            std::int64_t last_step, RestraintState& state) const {
    if (start != Start::fixed && last_step < 0)
      state.origin = start == Start::relative ? value : difference(value, target);
    const double first = target + state.origin,
                 path = start == Start::approaching ? travel - state.origin : travel;
    state.value = value;
    state.target = first + path * progress.at(step);
    if (shape == Shape::linear) {
      state.energy = k * value, state.slope = k;
      return;
    }
    const double now = stretch(value, state.target);
    state.energy = k / 2 * now * now;
    state.slope = k * now;
    if (last_step < 0 || path == 0) return;
    const double last_target = first + path * progress.at(last_step);
    const auto change_at = [&](double at) {
      return k / 2 * (square(stretch(at, state.target)) - square(stretch(at, last_target)));
    };
    state.new_work = (change_at(state.last_value) + change_at(value)) / 2;
  }

  ROIL_INLINE double difference(double value, double target) const {
    return is_periodic ? angle_difference(value, target) : value - target;
  }

  ROIL_INLINE double stretch(double value, double target) const {
    const double d = difference(value, target);
    if (shape == Shape::upper_wall) return greater(d, 0.0);
    return shape == Shape::lower_wall ? lesser(d, 0.0) : d;
  }
};

}  // namespace roil::md
