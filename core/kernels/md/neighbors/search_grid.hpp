#pragma once

// The grid that atoms are sorted into for the pair search.

#include <optional>
#include <vector>

#include "roil/device/rounding.hpp"
#include "roil/md/neighbors/occupied_region.hpp"

namespace roil::md {

/// Divides the occupied region into columns along z, each about one block of atoms wide, and each
/// column into thin cells. Sorting atoms by cell and cutting each column into blocks gives blocks
/// of roughly cubic shape (Páll and Hess, Comput. Phys. Commun. 184, 2641 (2013)).
struct SearchGrid {
  /// The number of columns along x and y, and of cells in each column.
  int x = 1, y = 1, cells = 1;
  OccupiedRegion region;

  /// Sizes the grid for a number density. In vacuum, with no box, there is a single cell.
  static SearchGrid for_density(const std::optional<Box>& box, const OccupiedRegion& region,
                                int atoms, double density);

  /// The number of columns.
  ROIL_HD int count() const { return x * y; }
  /// The atom slots to allocate: enough even if the last block of every column holds one atom.
  int slots(int atoms) const { return round_up(atoms + count() * (block_size - 1), block_size); }

  /// The column (x, y) and the cell (z) of `r`. A point outside the region gets the nearest ones.
  template <class Real>
  ROIL_INLINE Vec3<int> locate(Vec3<Real> r, Vec3<Real> inverse_heights) const {
    const auto index_along = [](const AxisWindow& window, Real fraction, int divisions) {
      const Real scaled = window.normalize(fraction) * divisions;
      return static_cast<int>(lesser<Real>(greater<Real>(0, scaled), divisions - 1));
    };
    return {index_along(region.windows[0], r.x * inverse_heights.x, x),
            index_along(region.windows[1], r.y * inverse_heights.y, y),
            index_along(region.windows[2], r.z * inverse_heights.z, cells)};
  }
};

/// The number density that the average atom sees, <n^2> / <n> over bins at least a cutoff wide. For
/// a droplet it is far above the mean density of the box.
double local_density(const std::vector<Vec3d>& positions, const Box& box, double cutoff);

}  // namespace roil::md
