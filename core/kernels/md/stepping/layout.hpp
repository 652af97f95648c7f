#pragma once

// The sizes of the PME grid, the sorting grid and the pair lists. They stay fixed, and so do the
// graphs, until the box has changed too much.

#include <optional>

#include "roil/md/forces/pme/parameters.hpp"
#include "roil/md/neighbors/search_grid.hpp"
#include "roil/md/stepping/host_state.hpp"
#include "roil/md/stepping/plan.hpp"
#include "roil/md/system/system.hpp"

namespace roil::md {

LayoutBasis basis_of(const System& system, const Frame& frame);

struct Layout {
  Layout(const System& system, const LayoutBasis& basis);

  /// Ewald's beta, or zero without PME.
  double splitting() const { return pme ? pme->splitting : 0; }

  /// Whether a box has changed so much that the mesh or the images no longer suit it, or that it
  /// must flip.
  bool outgrown_by(const Box& box) const;

  template <class Real>
  Plan describe(const System& system, const PairListParameters& lists) const;

  LayoutBasis basis;
  SearchGrid columns;
  int slots;
  std::optional<PmeParameters> pme, lj_pme;
  VerletBufferTuner planner;
  Vec3<int> image_reach;
  ListLengths capacity;
  /// The axes along which the box may flip. None in a stage that doesn't shear.
  Periodic flips_along;
};

}  // namespace roil::md
