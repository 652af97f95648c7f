#pragma once

#include "roil/mdsim/system/system.hpp"

// Whether the positions can be those of the system.
namespace roil::mdsim {

/// The least and the greatest coordinate along each axis.
std::array<Vec3d, 2> bounds_of(const std::vector<Vec3d>& positions);

/// The span of the coordinates along each axis, less any atoms that lie very far from the rest.
Vec3d extent_of_bulk(const std::vector<Vec3d>& positions);

struct LongBonds {
  std::size_t count = 0;
  std::string description;  ///< For a message; it names the longest.
};

/// The bonds that no thermal motion could have stretched so far.
LongBonds find_long_bonds(const System& system);

/// A covalent bond that its engine measures with no periodic image is taken to be cut by the
/// boundary, and is mended, only if that gives it a natural length. Call it before molecules are
/// made whole.
void keep_long_bonds_direct(System& system);

// These throw InputError.

void refuse_fractional_coordinates(const deck::Deck& deck, const System& system);

/// Coordinates of another system may have the right number of atoms, but not the right bonds.
void require_sound_bonds(const deck::Deck& deck, const System& system);

}  // namespace roil::mdsim
