#pragma once

#include <optional>

#include "roil/md/context.hpp"
#include "roil/md/forces/pme/parameters.hpp"
#include "roil/md/neighbors/search_grid.hpp"
#include "roil/md/stepping/host_state.hpp"
#include "roil/md/system/system.hpp"

namespace roil::md {

Basis basis_of(const System& system, const Frame& frame);

/// The sizes of the grids and lists, which follow from the settings and the basis.
struct Layout {
  Layout(const System& system, const Basis& basis);

  double splitting() const { return pme ? pme->splitting : 0; }

  /// Whether a box has changed so much that the mesh or the images no longer suit it.
  bool outgrown_by(const Box& box) const;

  template <class Real>
  Plan describe(const System& system, const PairListParameters& lists) const;

  Basis basis;
  SearchGrid columns;
  int slots;
  std::optional<PmeParameters> pme;
  VerletBufferTuner planner;
  Vec3<int> image_reach;
  ListLengths capacity;
};

}  // namespace roil::md
