#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "roil/model/geometry/voxelization.hpp"

namespace roil::fluidsim {

/// Values at points, as weighted sums over cells. Among fluid cells that is trilinear
/// interpolation. Next to a body or a face it is a polynomial, fitted to the fluid cells on the
/// point's own side, so it holds up to the wall. All is in lattice coordinates.
class Probes {
 public:
  /// `placement` outlives it.
  Probes(const fluid::Grid& grid, const fluid::Voxelization& placement);

  /// Returns false for a point within a body, which gets the values of a solid cell near it.
  bool add_point(Vec3d point);
  /// `normal` points into the fluid, and has length one. With no fluid there, the values are zero.
  void add_surface_point(Vec3d point, Vec3d normal);

  /// Those that any point needs.
  const std::vector<Vec3<int>>& cells() const { return cells_; }

  /// `value(k)` gives that of `cells()[k]`: a number or a vector.
  template <class Value>
  auto at(std::size_t point, const Value& value) const {
    decltype(value(0)) base{}, gain{};
    if (starts_[point] < starts_[point + 1]) base = value(terms_[starts_[point]].cell);
    // The weights sum to one, so their rounding need touch only the differences.
    for (std::size_t i = starts_[point] + 1; i < starts_[point + 1]; ++i) {
      gain += (value(terms_[i].cell) - base) * terms_[i].weight;
    }
    return base + gain;
  }

 private:
  /// These may lie beyond a periodic face.
  using Cells = std::vector<Vec3<int>>;

  struct Term {
    std::uint32_t cell;
    float weight;
  };

  std::optional<std::int64_t> index_of(Vec3<int> cell) const;
  bool is_fluid(Vec3<int> cell) const;
  bool is_open(Vec3<int> cell, Vec3<int> step) const;
  Cells around(Vec3d point, double radius) const;
  Cells reached(Vec3<int> seed, Vec3d point) const;
  bool is_behind_wall(Vec3d point, const Cells& cells);
  bool interpolate(Vec3d point);
  void close(const Cells& cells, const std::vector<double>& weights);

  fluid::Grid grid_;
  const fluid::Voxelization& placement_;
  /// By their cells' indices: all links, once one is needed, and those through thin walls.
  std::vector<std::pair<std::int64_t, const fluid::CutLink*>> links_;
  std::unordered_multimap<std::int64_t, Vec3<int>> thin_;

  std::vector<Vec3<int>> cells_;
  std::unordered_map<std::int64_t, std::uint32_t> numbers_;  ///< In `cells_`, by index.
  std::vector<Term> terms_;
  std::vector<std::size_t> starts_{0};
};

}  // namespace roil::fluidsim
