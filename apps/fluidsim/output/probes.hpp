#pragma once

// Interpolation from the lattice's cells to points, in lattice coordinates.

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "roil/model/geometry/voxelization.hpp"

namespace roil::fluidsim {

/// The value at each point is a weighted sum over a stencil of cells. Among fluid cells, the
/// weights are trilinear. Next to a body or a face they come from moving least squares: a quadratic
/// is fitted to the fluid cells on the point's own side of the wall, and so holds up to the wall.
class Probes {
 public:
  /// `voxels` outlives the probes.
  Probes(const fluid::Grid& grid, const fluid::Voxelization& voxels);

  /// Returns false for a point inside a body, which gets the values of a solid cell near it.
  bool add_point(Vec3d point);
  /// `normal` is a unit vector into the fluid. If there is no fluid there, the values are zero.
  void add_surface_point(Vec3d point, Vec3d normal);

  /// The number of points.
  std::size_t size() const { return starts_.size() - 1; }
  /// The cells of all stencils, each once.
  const std::vector<Vec3<int>>& cells() const { return cells_; }

  /// The value at point number `point`. `value(k)` gives the number or the vector in `cells()[k]`.
  template <class Value>
  auto interpolate(std::size_t point, const Value& value) const {
    decltype(value(0)) first{}, correction{};
    if (starts_[point] < starts_[point + 1]) first = value(terms_[starts_[point]].cell);
    // The weights sum to one. Applying them to differences keeps a uniform field exact, although
    // they are rounded to floats.
    for (std::size_t i = starts_[point] + 1; i < starts_[point + 1]; ++i) {
      correction += (value(terms_[i].cell) - first) * terms_[i].weight;
    }
    return first + correction;
  }

 private:
  /// Cells near a point. They may lie beyond a periodic face.
  using Cells = std::vector<Vec3<int>>;

  struct Term {
    std::uint32_t cell;  ///< An index into `cells_`.
    float weight;
  };

  std::optional<std::int64_t> index_of(Vec3<int> cell) const;
  bool is_fluid(Vec3<int> cell) const;
  bool is_open_link(Vec3<int> cell, Vec3<int> step) const;
  Cells cells_near(Vec3d point, double radius) const;
  Cells flood_fill(Vec3<int> seed, Vec3d point) const;
  bool is_behind_wall(Vec3d point, const Cells& cells);
  bool try_trilinear(Vec3d point);
  void add_stencil(const Cells& cells, const std::vector<double>& weights);

  fluid::Grid grid_;
  const fluid::Voxelization& voxels_;
  /// All cut links, sorted by the index of their cell. The list is built when it is first needed.
  std::vector<std::pair<std::int64_t, const fluid::CutLink*>> sorted_links_;
  /// The steps of the links that pass through a thin wall, by the index of their cell.
  std::unordered_multimap<std::int64_t, Vec3<int>> thin_wall_links_;

  std::vector<Vec3<int>> cells_;
  /// The position in `cells_`, by the grid's index.
  std::unordered_map<std::int64_t, std::uint32_t> positions_;
  /// The stencil of point p has the terms from `starts_[p]` up to `starts_[p + 1]`.
  std::vector<Term> terms_;
  std::vector<std::size_t> starts_{0};
};

}  // namespace roil::fluidsim
