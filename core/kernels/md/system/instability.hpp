#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "roil/md/system/system.hpp"
#include "roil/model/errors.hpp"
#include "roil/model/molecules/frame.hpp"

namespace roil::md {

/// In nm, or as a plain number in reduced units.
std::string describe_length(const Topology& topology, double length);

/// Says that `atom` `did` something at a stage's `step`, and names its nearest nonbonded neighbour.
InstabilityError blame_atom(const System& system, const Frame& frame, std::int64_t step, int atom,
                            std::string_view did);

/// For the FENE bond of that index, which is `stretch` times its greatest length.
InstabilityError blame_bond(const System& system, std::int64_t step, int bond, double stretch);
/// With the `cause` that `find_out_of_reach` gave.
InstabilityError blame_reach(std::int64_t step, std::string_view cause);

InstabilityError blame_mesh(std::int64_t step);
InstabilityError blame_box(const System& system, std::int64_t step, double least_height);

}  // namespace roil::md
