#pragma once

#include <string>
#include <vector>

#include "roil/io/deck/deck.hpp"
#include "roil/model/geometry/grid.hpp"
#include "roil/model/geometry/shapes.hpp"

namespace roil::fluidsim {

inline constexpr const char* needs_the_lattice =
    "the spectral solver has only empty, periodic boxes; use 'solver.type: lbm'";

inline bool is_spectral(const deck::Deck& deck) {
  return deck["solver"]["type"].text == "spectral";
}

/// The grid's place in the deck's space. Whatever reads a value throws InputError at its door.
struct Domain {
  explicit Domain(const deck::Deck& deck);

  UnitSystem units;
  fluid::Grid grid{};
  /// The cells of a flat grid have their centres at z = 0.
  Vec3d origin{};
  /// A cell's edge along x, and all its edges over that. Only the spectral solver lets them differ.
  double spacing = 0;
  Vec3d stretch{1, 1, 1};

  int dimensions() const { return grid.dimensions(); }
  Vec3d edges_of(Vec3d cells) const {
    return Vec3d{cells.x * stretch.x, cells.y * stretch.y, cells.z * stretch.z} * spacing;
  }
  Vec3d to_lattice(Vec3d point) const {
    point = (point - origin) / spacing;
    return {point.x / stretch.x, point.y / stretch.y, point.z / stretch.z};
  }
  Vec3d from_lattice(Vec3d point) const { return origin + edges_of(point); }
  /// In lattice coordinates.
  fluid::Bounds bounds() const { return {{}, grid.cells.as<double>()}; }

  /// Requires a value for each axis.
  void check_length(const deck::Value& list) const;
  Vec3d vector(const deck::Value& list) const;
  /// Of length one.
  Vec3d direction(const deck::Value& list) const;
  /// A record's `min` and `max`, in the deck's space.
  fluid::Bounds corners(const deck::Value& keys) const;

  /// These give lattice coordinates within the domain.
  double coordinate(const deck::Value& value, int axis) const;
  Vec3d point(const deck::Value& list) const;
  std::vector<Vec3d> points(const deck::Value& lists) const;
  /// The domain's share of `keys["region"]`, or all of it.
  fluid::Bounds region(const deck::Value& keys) const;

  /// Some thousands of cell centres all over the domain.
  std::vector<Vec3d> spread() const;

  /// In the deck's units, from lattice coordinates.
  std::string show(Vec3d point) const;
  std::string show(const fluid::Bounds& bounds) const;
};

}  // namespace roil::fluidsim
