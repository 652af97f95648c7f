#pragma once

#include <string>

#include "roil/io/output/trajectory/writer.hpp"

namespace roil::xyz {

/// Programs differ in the unit of `velo`, so Roil's frames state theirs.
inline constexpr const char *velocity_unit_key = "velo_unit", *velocity_unit_name = "A/fs";

/// One frame of extended XYZ, in Å and Å/fs, or as it is if `is_reduced`. `remarks` go on its
/// second line, and must be KEY=VALUE pairs.
struct FrameFormat {
  bool is_reduced = false;
  Periodic periodic = all_periodic;
  bool velocities = false;
  /// Adds masses, any charges and any fixed atoms, and keeps all digits of a double in place of
  /// those of a float.
  bool whole_state = false;
  std::vector<AtomColumn> columns;
  /// To go on with a trajectory whose frames state no unit for `velo`, and so have Å/ps.
  bool is_per_picosecond = false;

  /// The KEY=VALUE pair that lists the columns.
  std::string properties(bool charges, bool move_mask = false) const;

  std::string text(const Topology& topology, const Frame& frame, const std::string& remarks = "",
                   const AtomValues& values = {}) const;
};

}  // namespace roil::xyz
