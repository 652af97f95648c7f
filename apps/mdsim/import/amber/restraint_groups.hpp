#pragma once

// The older form of an mdin's position restraints, in the lines after its namelists. Each group has
// a title, a weight, optional patterns between FIND and SEARCH, lines of RES or ATOM, and END.

#include "roil/mdsim/import/amber/namelists.hpp"

namespace roil::mdsim::importer {

struct RestraintGroup {
  std::string selection;
  double weight;  ///< In kcal/mol/A^2.
  std::string place;
};

/// An atom that is in several groups has the last one's weight. Groups that are left with no atom
/// are dropped. Returns nothing if the lines have no group at all.
std::optional<std::vector<RestraintGroup>> read_restraint_groups(
    const std::vector<amber::PlainLine>& lines, const Topology& topology, Problems& problems);

}  // namespace roil::mdsim::importer
