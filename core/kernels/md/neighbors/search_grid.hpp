#pragma once

#include <optional>
#include <vector>

#include "roil/device/rounding.hpp"
#include "roil/md/neighbors/occupied_region.hpp"

namespace roil::md {

/// Cuts a region into columns along z, about a block wide, and each column into thin cells.
/// Sorting by cell and chopping each column into blocks gives blocks of roughly cubic shape.
struct Columns {
  int x = 1, y = 1, cells = 1;
  Region region;

  /// With no box there is one cell.
  static Columns for_density(const std::optional<Box>& box, const Region& region, int atoms,
                             double density);

  ROIL_HD int count() const { return x * y; }
  /// Enough for each column to end in a block that is nearly empty.
  int slots(int atoms) const { return round_up(atoms + count() * (block_size - 1), block_size); }

  /// The column or cell along each axis; for a point outside the region, the nearest.
  template <class Real>
  ROIL_INLINE Vec3<int> locate(Vec3<Real> r, Vec3<Real> inverse_heights) const {
    const auto along = [](const Window& window, Real fraction, int parts) {
      const Real place = window.place(fraction) * parts;
      return static_cast<int>(lesser<Real>(greater<Real>(0, place), parts - 1));
    };
    return {along(region.windows[0], r.x * inverse_heights.x, x),
            along(region.windows[1], r.y * inverse_heights.y, y),
            along(region.windows[2], r.z * inverse_heights.z, cells)};
  }
};

/// The number density around the typical atom, which for a droplet is far above the box's mean.
double local_density(const std::vector<Vec3d>& positions, const Box& box, double cutoff);

}  // namespace roil::md
