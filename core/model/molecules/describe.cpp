#include "roil/model/molecules/describe.hpp"

#include <fmt/format.h>

namespace roil {

std::string describe_atom(const Topology& topology, int atom) {
  const Atom& described = topology.atoms.at(atom);
  // A lattice is one residue, which tells nothing about the atom.
  if (topology.residue_names.size() < 2) {
    return fmt::format("atom {} ({})", atom + 1, described.name);
  }
  return fmt::format("atom {} ({} of {} {})", atom + 1, described.name,
                     topology.residue_names[described.residue],
                     topology.residue_number(described.residue));
}

}  // namespace roil
