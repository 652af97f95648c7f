#pragma once

// From a description to a system that is ready to run, like OpenMM's createSystem. Nothing here
// knows of a deck, a file or a device.

#include "roil/model/molecules/prepare/description.hpp"
#include "roil/model/molecules/prepare/positions.hpp"

namespace roil {

/// A system with whole molecules, all its copies, its groups and its constraints. Its frame has a
/// box unless all pairs interact in full.
struct PreparedSystem : MolecularSystem {
  /// False in vacuum, and where the frame's box merely encloses the atoms for the pair lists.
  bool has_physical_box = true;
  md::ForceSettings forces;
  /// The setting that the longest cutoff comes from.
  SourcePlace cutoff_source;
  /// Whether a pair potential that doesn't say is shifted to end at zero.
  bool shifts_pairs_by_default = true;
  /// Found before the constraints took bonds out of the topology.
  LongBonds long_bonds;

  /// The longest cutoff of the pair forces, or zero if they have none.
  double longest_cutoff() const;
};

/// Throws InputError, with the place of the setting or the file that is the cause.
PreparedSystem prepare(SystemDescription description);

}  // namespace roil
