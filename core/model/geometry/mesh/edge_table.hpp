#pragma once

// The connectivity of a mesh: which triangles meet at each edge.

#include <cstddef>
#include <span>
#include <vector>

#include "roil/model/geometry/shapes.hpp"

namespace roil::fluid {

/// One of a triangle's three edges, directed by the triangle's winding.
struct HalfEdge {
  int from, to, triangle;

  bool ascends() const { return from < to; }
};

/// The half-edges of all triangles, grouped by edge. An edge on a boundary has one half-edge, a
/// manifold edge has two, and a non-manifold edge has more.
class EdgeTable {
 public:
  explicit EdgeTable(const Mesh& mesh);

  /// Calls `visit` with the half-edges of each edge.
  template <class Visit>
  void for_each_edge(const Visit& visit) const {
    for (std::size_t e = 0; e + 1 < starts_.size(); ++e) {
      visit(std::span<const HalfEdge>(&half_edges_[starts_[e]], starts_[e + 1] - starts_[e]));
    }
  }

  /// The half-edges that have no twin in the opposite direction. They form closed loops.
  std::vector<HalfEdge> boundary() const;

 private:
  std::vector<HalfEdge> half_edges_;
  /// Edge e has the half-edges from `starts_[e]` up to `starts_[e + 1]`.
  std::vector<std::size_t> starts_;
};

}  // namespace roil::fluid
