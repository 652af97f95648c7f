#pragma once

#include <cstdint>

#include "roil/device/portable.hpp"
#include "roil/model/box.hpp"

namespace roil::md {

/// The positions, velocities and box where they lie in the device's memory. Kernels take it by
/// value. On a GPU, the host may read only `atom_count` and `periodic`.
struct StateView {
  /// The number of doubles from one slot's vector to the next one's.
  static constexpr int stride = 4;

  int atom_count;
  Periodic periodic;
  /// Atoms are stored in spatial order, which changes as they move. For each atom in input order,
  /// this is its slot in the two arrays.
  const int* slot_of;
  const double *positions, *velocities;
  /// In vacuum, a unit cube.
  const Box* box;

  /// Positions are never wrapped into the box, so molecules stay whole.
  ROIL_INLINE Vec3d position(int atom) const { return vector_of(positions, atom); }
  /// The velocity half a step before the position.
  ROIL_INLINE Vec3d velocity(int atom) const { return vector_of(velocities, atom); }
  /// The shortest periodic image of a difference of positions.
  ROIL_INLINE Vec3d minimum_image(Vec3d d) const { return box->minimum_image(d, periodic); }

 private:
  ROIL_INLINE Vec3d vector_of(const double* array, int atom) const {
    const double* first = array + std::int64_t{stride} * slot_of[atom];
    return {first[0], first[1], first[2]};
  }
};

}  // namespace roil::md
