#pragma once

// How the triangles of a mesh hang together.

#include <span>
#include <vector>

#include "roil/model/geometry/shapes.hpp"

namespace roil::fluid {

/// Joins points that agree to about a millionth of the mesh's size. Drops the triangles that this
/// collapses, and points that none uses.
void weld(Mesh& mesh);

/// Joins the points on both sides of a crack, where it is narrow beside their edges.
void stitch(Mesh& mesh);

/// One of a triangle's three sides, in the triangle's direction.
struct Side {
  int from, to, triangle;

  bool ascends() const { return from < to; }
};

/// The sides of all triangles, grouped by the two points that they join.
class Edges {
 public:
  explicit Edges(const Mesh& mesh);

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::size_t e = 0; e + 1 < starts_.size(); ++e) {
      visit(std::span<const Side>(&sides_[starts_[e]], starts_[e + 1] - starts_[e]));
    }
  }

  /// The sides that no side in the opposite direction makes up for. They form closed loops.
  std::vector<Side> open() const;

 private:
  std::vector<Side> sides_;
  std::vector<std::size_t> starts_;
};

}  // namespace roil::fluid
