#pragma once

// The reference points of a stage's restraints: where they come from, and how checkpoints keep
// them.

#include <cstdint>
#include <vector>

#include "roil/md/state/box_flips.hpp"
#include "roil/md/system/system.hpp"
#include "roil/model/archive.hpp"
#include "roil/model/molecules/bias/biasing.hpp"

namespace roil::md {

/// All points are fractional coordinates, and so follow the box.
struct RestraintReferences {
  /// The prefix of their entries in a checkpoint.
  static constexpr const char* archive_group = "md/anchors/";

  /// For each atom of each position restraint in turn.
  std::vector<Vec3d> of_atoms;
  /// For each collective restraint, the centre of its first group.
  std::vector<Vec3d> of_groups;
  /// For each group of each collective restraint, the shift that GroupImages adds to its centre.
  /// The first release's checkpoints have none; each restraint then takes the nearest images.
  std::vector<Vec3d> images;
  /// For each collective restraint, as GroupImages::is_unwrapped says.
  std::vector<std::int64_t> is_unwrapped;
  /// For each atom of each group of each named variable that has centres, the shift that makes the
  /// group whole.
  std::vector<Vec3d> member_images;
  /// For each named variable, whether all of its atoms are in one molecule.
  std::vector<std::int64_t> is_in_one_piece;
};

/// The number of a variable's entries in `member_images`.
int count_imaged_members(const Variable& variable);

/// For a stage that starts at `frame`, whose box has had `flips` since the input. Throws InputError
/// if a collective restraint has no clear meaning there.
RestraintReferences find_references(const System& system, const Frame& frame, BoxFlips flips);

void save_references(const RestraintReferences& references, Archive& archive);
/// Throws InputError unless the archive has those of `stage`.
RestraintReferences load_references(const Archive& archive, const Stage& stage);

}  // namespace roil::md
