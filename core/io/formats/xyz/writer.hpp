#pragma once

// Writes frames of extended XYZ, for trajectories and for final coordinates.

#include <string>
#include <vector>

#include "roil/io/formats/common/atom_columns.hpp"
#include "roil/model/molecules/frame.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil::xyz {

/// Programs differ in the unit of `velo`, so Roil's frames state theirs.
inline constexpr const char *velocity_unit_key = "velo_unit", *velocity_unit_name = "A/fs";

/// The layout of a frame. It is in Å and Å/fs, or in the model's numbers if `is_reduced`.
struct FrameFormat {
  bool is_reduced = false;
  Periodic periodic = all_periodic;
  bool velocities = false;
  /// Adds masses, any charges and any fixed atoms, and keeps all digits of a double in place of
  /// those of a float.
  bool whole_state = false;
  std::vector<AtomColumn> columns;
  /// Set to continue a trajectory whose frames state no unit for `velo`, and so are in Å/ps.
  bool is_per_picosecond = false;

  /// The KEY=VALUE pair that lists the columns.
  std::string properties(bool charges, bool move_mask = false) const;

  /// `remarks` go on the second line, and must be KEY=VALUE pairs.
  std::string text(const Topology& topology, const Frame& frame, const std::string& remarks = "",
                   const AtomValues& values = {}) const;
};

}  // namespace roil::xyz
