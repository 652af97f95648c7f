#pragma once

#include <cstdint>
#include <vector>

#include "roil/device/loops/sort_and_scan.hpp"
#include "roil/md/neighbors/search_grid.hpp"
#include "roil/md/state/atoms.hpp"
#include "roil/md/state/control.hpp"
#include "roil/md/state/species.hpp"

namespace roil::md {

/// A cluster's bounding box, and how many of its atoms, which come first, have Lennard-Jones terms.
/// For an empty cluster, `low` is above `high`.
template <class Real>
struct alignas(16) Bounds {
  Vec3<Real> low, high;
  int lj_atoms;
};

/// Leads from a place in the brick to the clusters there.
template <class Real>
struct GridView {
  Columns columns;
  const int* cell_start;   ///< In the sorted atoms, for each cell and one past the last.
  const int* block_start;  ///< For each column and one past the last.
  Bounds<Real>* bounds;
};

/// Puts atoms into slots. The order is a function of the positions alone.
template <class Real>
class SpatialOrder {
 public:
  static constexpr std::size_t bytes_per_atom =
      sizeof(Position) + sizeof(Velocity) + sizeof(Real) + 8 * sizeof(int);

  SpatialOrder(Stream& stream, const Species& species, Columns columns);

  /// `sort` starts from a copy of the state by id, which either of these two fills.
  void collect(Stream& stream, AtomsView<Real> atoms);
  void load(Stream& stream, const std::vector<Position>& positions,
            const std::vector<Velocity>& velocities);

  /// Wraps the atoms, fills all slots, and clears the forces.
  void sort(Stream& stream, SortAndScan& algorithms, AtomsView<Real> atoms, Control<Real>* control);

  /// The positions that were last sorted, by id.
  std::vector<Position> sorted_positions(Stream& stream) const {
    return positions_.download(stream);
  }

  GridView<Real> grid() const {
    return {columns_, cell_start_.data(), block_start_.data(), bounds_.data()};
  }

 private:
  Columns columns_;
  Buffer<Position> positions_;
  Buffer<Velocity> velocities_;
  Buffer<Real> charges_;
  Buffer<int> types_;
  Buffer<std::uint32_t> keys_, sorted_keys_;
  Buffer<int> ids_, sorted_ids_, cell_start_, block_start_;
  Buffer<Bounds<Real>> bounds_;
};

}  // namespace roil::md
