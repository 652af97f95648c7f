#pragma once

#include <vector>

#include "roil/flow/description.hpp"
#include "roil/io/deck_value.hpp"

namespace roil::fluidsim {

/// A prescribed velocity or force that depends on time, as some dozens of places see it. Times and
/// values are in the solver's units.
class Drive {
 public:
  /// It keeps an even sample of `places`, and the one that changes most within `length`.
  Drive(const deck::Value& key, flow::Field<Vec3d> field, const std::vector<Vec3d>& places,
        double length);

  const deck::Value& key() const { return *key_; }

  /// The angular frequency of a wave of amplitude `scale` that changes as fast, up to the time
  /// `length`. A single jump or kink doesn't count, since no step would resolve it.
  double frequency(double scale, double length) const;

  double size(double time) const;
  /// The most by which it will differ from its value at `from`, up to the time `to`.
  double largest_change(double from, double to) const;

  /// Whether a step that sees it only at its ends and its middle misses nothing between them. It is
  /// looked at at intervals of `resolution` or less.
  bool is_smooth(double from, double to, double resolution) const;

 private:
  const deck::Value* key_;
  flow::Field<Vec3d> field_;
  std::vector<Vec3d> places_;
};

}  // namespace roil::fluidsim
