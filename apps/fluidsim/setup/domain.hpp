#pragma once

// The grid's place in the deck's space, and the reading of points and vectors within that space.

#include <array>
#include <string>
#include <vector>

#include "roil/io/deck_value.hpp"
#include "roil/model/geometry/grid.hpp"
#include "roil/model/geometry/shapes.hpp"
#include "roil/model/units.hpp"

namespace roil::fluidsim {

/// Face 2 a + s is the lower (s = 0) or the upper (s = 1) one across axis a.
inline constexpr std::array<const char*, 6> face_names = {"x-", "x+", "y-", "y+", "z-", "z+"};
inline constexpr std::array<const char*, 3> axis_names = {"x", "y", "z"};

/// Lattice coordinates count cells from the domain's lowest corner. Each function that takes a
/// deck's value throws InputError, located at that value.
struct Domain {
  /// In cells: the slack for corners and points that a deck has rounded to a few digits.
  static constexpr double rounding_tolerance = 0.01;

  UnitSystem units;
  fluid::Grid grid{};
  /// The lowest corner. In a flat grid it is chosen so that the cells' centres are at z = 0.
  Vec3d origin{};
  /// A cell's edge along x, in the deck's units.
  double spacing = 0;
  /// A cell's edges over `spacing`. Only the spectral solver allows cells that are not cubes.
  Vec3d aspect{1, 1, 1};
  /// Whether the deck gives `cell_size`, in place of `cells`.
  bool has_cell_size = false;

  int dimensions() const { return grid.dimensions(); }
  /// The size, in the deck's units, of so many cells along each axis.
  Vec3d size_of(Vec3d cells) const {
    return Vec3d{cells.x * aspect.x, cells.y * aspect.y, cells.z * aspect.z} * spacing;
  }
  Vec3d to_lattice(Vec3d point) const {
    point = (point - origin) / spacing;
    return {point.x / aspect.x, point.y / aspect.y, point.z / aspect.z};
  }
  Vec3d from_lattice(Vec3d point) const { return origin + size_of(point); }
  /// The domain in lattice coordinates.
  fluid::Bounds bounds() const { return {{}, grid.cells.as<double>()}; }

  void require_value_per_axis(const deck::Value& list) const;

  /// These three keep the deck's units. A direction is normalised.
  Vec3d read_vector(const deck::Value& list) const;
  Vec3d read_direction(const deck::Value& list) const;
  fluid::Bounds read_corners(const deck::Value& keys) const;

  /// These three give lattice coordinates, and refuse what lies outside the domain.
  double read_coordinate(const deck::Value& value, int axis) const;
  Vec3d read_point(const deck::Value& list) const;
  std::vector<Vec3d> read_points(const deck::Value& lists) const;
  /// The part of the domain within `keys[name]`, or the whole domain if there is no such key.
  fluid::Bounds read_region(const deck::Value& keys, const char* name = "region") const;

  /// The centres of up to 33^3 cells, or 129^2 in a flat grid, spread evenly over the domain.
  std::vector<Vec3d> sample_points() const;

  /// For messages: what to change in the deck to get finer cells.
  const char* finer_cells_advice() const {
    return has_cell_size ? "lower 'domain.cell_size'" : "raise 'domain.cells'";
  }
  /// For messages: lattice coordinates as text in the deck's units.
  std::string show(Vec3d point) const;
  std::string show(const fluid::Bounds& bounds) const;
};

}  // namespace roil::fluidsim
