#pragma once

// Builds supercells, like LAMMPS's `replicate` and `gmx genconf`.

#include <array>

#include "roil/model/molecules/frame.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil {

/// Tiles a periodic system `copies` times along its box vectors. Each copy is whole and follows the
/// one before it, the original first; the new box is reduced. Throws InputError in vacuum, and for
/// a molecule that is bonded to its own image.
void replicate(Topology& topology, Frame& frame, std::array<int, 3> copies,
               Periodic periodic = all_periodic);

}  // namespace roil
