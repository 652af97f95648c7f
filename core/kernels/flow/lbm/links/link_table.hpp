#pragma once

#include <vector>

#include "roil/flow/lbm/engine.hpp"
#include "roil/flow/lbm/fields/step_parameters.hpp"
#include "roil/model/geometry/slab.hpp"

namespace roil::lbm {

/// A step from a fluid cell along which no population comes back by itself.
///
/// What arrives instead is a mixture of the population that leaves along it and of one other, plus
/// what a moving surface or an outlet's pressure adds.
struct Link {
  static constexpr int still = -1;
  /// Owners are the six faces, then the seam of a padded periodic row, and then the bodies.
  static constexpr int seam = 6, first_body = 7;

  Vec3<std::uint16_t> cell;
  /// Numbers of steps: this link's, the one to the other population's cell, and that population's.
  std::uint8_t step, to_other, other_step;
  bool is_outlet;
  std::uint16_t owner;
  float other_share;
  /// Its place among the moving links.
  int drive = still;
};

/// A cell with links. They follow each other from `first` on, one for each bit by a step's number.
struct EdgeCell {
  Vec3<std::uint16_t> cell;
  std::uint32_t steps;
  int first;
};

/// Some layers of a slab, and the places of their edge cells. The lone ones come first, which have
/// no other beside them along x.
struct Stack {
  int first, end;
  int first_edge, edges, lone_edges;
};

struct Surge {
  /// What sound adds to the pressure on the outlets or, with no outlet, what returns the lost mass.
  double pressure;
  /// The mass that the present step loses.
  double loss;
  /// The slow part of the sound, which is left out, or with no outlet the mass yet to be returned.
  double memory;
};

/// The edges in a slab's own cells, on the host. Cells are those of the slab's grid.
class Links {
 public:
  /// `padded` says that rows are wider than the grid.
  Links(const Settings& settings, const fluid::Slab& slab, Lattice lattice, bool padded);

  /// What the surfaces add to the moving links after so many steps, before the smooth start.
  std::vector<double> drives(double step) const;
  /// What they would add if they moved with the initial flow.
  std::vector<double> first_drives() const;
  bool drives_change() const;

  /// Puts the edge cells of these layers in the order that suits memory. Stacks may not overlap.
  Stack stack(int first, int end);

  /// Ordered by cell, and then by step.
  std::vector<Link> links;
  std::vector<EdgeCell> edge_cells;
  /// By cell. Empty where there are neither links nor bodies.
  std::vector<std::uint8_t> kinds;

 private:
  struct Drive {
    Vec3d point, factor;
    /// Two moving walls can meet at an edge.
    std::array<const Motion*, 3> motions{};
  };

  bool is_fluid(Vec3<int> cell) const;
  void add_body_links();
  void add_face_links(Vec3<int> cell, bool padded);
  void add_face_link(Vec3<int> cell, Vec3<int> step, const std::vector<int>& faces);
  void drive(Link& link, double fraction, double share,
             const std::array<const Motion*, 3>& motions);
  void sort();
  void find_kinds();
  void calm_gap(const EdgeCell& edge, int axis);

  const Settings& settings_;
  fluid::Slab slab_;
  Lattice lattice_;
  std::vector<Drive> drives_;
};

}  // namespace roil::lbm
