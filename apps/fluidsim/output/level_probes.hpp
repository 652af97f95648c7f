#pragma once

#include <deque>
#include <vector>

#include "roil/flow/lbm/setup/settings.hpp"
#include "roil/fluidsim/output/probes.hpp"

namespace roil::fluidsim {

/// `Probes` on a grid that may be refined. Each point of the domain is taken from the finest box
/// that contains it.
class LevelProbes {
 public:
  /// `flow` outlives the probes.
  explicit LevelProbes(const lbm::Settings& flow) : boxes_(flow.boxes()) {
    for (std::size_t box = 0; box < boxes_.size(); ++box)
      by_box_.emplace_back(boxes_[box].grid, flow.placement_in(box));
  }

  bool add_point(Vec3d point) {
    const int box = place(point);
    return by_box_[box].add_point(boxes_[box].from_domain()(point));
  }
  void add_surface_point(Vec3d point, Vec3d normal) {
    const int box = place(point);
    by_box_[box].add_surface_point(boxes_[box].from_domain()(point), normal);
  }

  /// By box: what `read(box, cells)` gives for the cells of its stencils.
  template <class Read>
  auto read(const Read& read) const {
    std::vector<decltype(read(0, by_box_[0].cells()))> values;
    values.reserve(by_box_.size());
    for (int box = 0; box < std::ssize(by_box_); ++box)
      values.push_back(read(box, by_box_[box].cells()));
    return values;
  }

  /// The value at point number `point`. `value(box, k)` gives that of the box's k-th cell.
  template <class Value>
  auto interpolate(std::size_t point, const Value& value) const {
    const Place at = places_[point];
    return by_box_[at.box].interpolate(at.point, [&](std::size_t k) { return value(at.box, k); });
  }

 private:
  /// A point's box, and its number among the points of that box.
  struct Place {
    int box;
    std::size_t point;
  };

  int place(Vec3d point) {
    const int box = finest_box_at(boxes_, point);
    places_.push_back({box, by_box_[box].size()});
    return box;
  }

  std::vector<fluid::LevelBox> boxes_;
  std::deque<Probes> by_box_;
  std::vector<Place> places_;
};

}  // namespace roil::fluidsim
