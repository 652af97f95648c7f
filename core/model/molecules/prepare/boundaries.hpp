#pragma once

// Which axes of a system are periodic, and whether it has a box at all.

#include <vector>

#include "roil/model/molecules/prepare/description.hpp"

namespace roil {

struct SystemBoundaries {
  Periodic periodic = all_periodic;
  /// Whether the system keeps the box of its coordinates.
  bool has_physical_box = true;
  /// Whether forces end at a cutoff, for which the pair lists need a box. If not, the system is in
  /// vacuum, and all pairs interact in full.
  bool has_box = true;
};

/// Reads `settings.periodic`, and those of the nonbonded settings that are no defaults. Defaults
/// may therefore depend on the result. Throws InputError.
SystemBoundaries choose_boundaries(const MolecularSystem& system, const SystemSettings& settings);

/// A box for the pair lists of a system that has no box of its own. Atoms may lie outside it.
Box enclosing_box(const std::vector<Vec3d>& positions);

}  // namespace roil
