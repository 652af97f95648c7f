#pragma once

#include <cstddef>

#include "roil/model/molecules/topology.hpp"

namespace roil {

/// `count` unbonded copies of `atom`, of one type, in one residue that has the atom's name.
inline Topology monatomic_topology(std::size_t count, const Atom& atom,
                                   LennardJones lennard_jones) {
  Topology topology;
  topology.atoms.assign(count, atom);
  topology.residue_names = {atom.name};
  topology.type_count = 1;
  topology.lennard_jones = {lennard_jones};
  return topology;
}

}  // namespace roil
