#pragma once

// Sorts the atoms into spatially compact clusters, which is the first half of a pair search.

#include <cstdint>
#include <vector>

#include "roil/device/loops/sort_and_scan.hpp"
#include "roil/md/neighbors/search_grid.hpp"
#include "roil/md/state/atoms.hpp"
#include "roil/md/state/control.hpp"
#include "roil/md/state/species.hpp"

namespace roil::md {

/// A cluster's bounding box. An empty cluster has `low` above `high`.
template <class Real>
struct alignas(16) ClusterBounds {
  Vec3<Real> low, high;
  int lj_atoms;  ///< How many of its atoms have Lennard-Jones terms.
  /// A bit for each of its atoms that `Species::is_alchemical`.
  unsigned alchemical_atoms;
};

/// The sorted grid, which leads from a cell to the clusters in it.
template <class Real>
struct SearchGridView {
  SearchGrid columns;
  /// The index of each cell's first atom in sorted order, followed by the number of atoms.
  const int* cell_start;
  /// The first block of each column, followed by the number of blocks.
  const int* block_start;
  ClusterBounds<Real>* bounds;
  /// By id. Null without alchemy.
  const char* is_alchemical;
};

/// Assigns the atoms to slots. The order depends on the positions alone, so a resumed run repeats
/// it.
template <class Real>
class SpatialOrder {
 public:
  static constexpr std::size_t bytes_per_atom =
      sizeof(Position) + sizeof(Velocity) + sizeof(Real) + 8 * sizeof(int);

  SpatialOrder(Stream& stream, const Species& species, SearchGrid columns);

  /// `sort` reads a copy of the positions and velocities in input order. `collect` makes that copy
  /// from the slots, and `load` from the host.
  void collect(Stream& stream, AtomsView<Real> atoms);
  void load(Stream& stream, const std::vector<Position>& positions,
            const std::vector<Velocity>& velocities);

  /// Wraps the atoms into the brick, fills all slots, and clears the forces.
  void sort(Stream& stream, SortAndScan& algorithms, AtomsView<Real> atoms, Control<Real>* control);

  /// The positions at the last sort, in input order.
  std::vector<Position> sorted_positions(Stream& stream) const {
    return positions_.download(stream);
  }

  SearchGridView<Real> grid() const {
    return {columns_, cell_start_.data(), block_start_.data(), bounds_.data(),
            is_alchemical_.size() > 0 ? is_alchemical_.data() : nullptr};
  }

 private:
  SearchGrid columns_;
  Buffer<Position> positions_;
  Buffer<Velocity> velocities_;
  Buffer<Real> charges_;
  Buffer<int> types_;
  Buffer<char> is_alchemical_;
  Buffer<std::uint32_t> keys_, sorted_keys_;
  Buffer<int> ids_, sorted_ids_, cell_start_, block_start_;
  Buffer<ClusterBounds<Real>> bounds_;
};

}  // namespace roil::md
