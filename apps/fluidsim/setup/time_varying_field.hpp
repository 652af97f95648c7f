#pragma once

// Estimates of how fast a prescribed velocity or force changes. They limit the time step, and keep
// `until_steady` from ending a stage too early.

#include <vector>

#include "roil/flow/description.hpp"
#include "roil/io/deck_value.hpp"

namespace roil::fluidsim {

/// A vector field that depends on time, sampled at a few dozen points. Times and values are in the
/// solver's units.
class TimeVaryingField {
 public:
  /// Keeps an even sample of `points`, and the point at which the field changes most between the
  /// times zero and `run_length`.
  TimeVaryingField(const deck::Value& key, flow::Field<Vec3d> field,
                   const std::vector<Vec3d>& points, double run_length);

  const deck::Value& key() const { return *key_; }

  /// The angular frequency of a sine of amplitude `scale` that changes as fast as the field does
  /// before the time `run_length`. A single jump or kink is ignored, since no step would resolve
  /// it.
  double frequency(double scale, double run_length) const;

  double max_magnitude(double time) const;
  /// The most by which the field differs from its value at the time `from`, up to the time `to`.
  double max_change(double from, double to) const;

  /// Whether the parabola through the values at the ends and the middle of a step follows the field
  /// throughout that step. The field is sampled at intervals of `resolution` or less.
  bool is_smooth(double from, double to, double resolution) const;

 private:
  const deck::Value* key_;
  flow::Field<Vec3d> field_;
  std::vector<Vec3d> points_;
};

}  // namespace roil::fluidsim
