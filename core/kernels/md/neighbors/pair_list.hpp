#pragma once

// The dual pair list with dynamic pruning (Páll et al., J. Chem. Phys. 153, 134110 (2020)). A
// search fills the outer list with a wide Verlet buffer. Every few steps it is pruned to the inner
// list, which has a narrow buffer and is what force kernels read.
//
// The list pairs each cluster of eight atoms with single atoms, its partners. One cluster's
// partners are a row.

#include <cstdint>

#include "roil/md/neighbors/spatial_order.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil::md {

/// The interaction mask of a partner without exclusions. Bit k is set if the partner interacts with
/// atom k of the cluster.
constexpr unsigned all_interact = (1U << cluster_size) - 1;

/// The header of a row of the inner list. A row has three sections, each cheaper to compute than
/// the one before: partners with an interaction mask, partners with Lennard-Jones terms, and
/// partners with only a charge.
struct alignas(16) ClusterRow {
  /// The index at which each section ends.
  int masked, with_lj, total;
  /// How many atoms of the cluster have Lennard-Jones terms. They are sorted to its front.
  unsigned lj_atoms : 4;
  /// Where the partners are stored, in units of one row's capacity.
  unsigned storage : 28;
};

/// The inner cluster pair list. It is a half list: each pair within the inner radius is in the row
/// of one of its two clusters.
///
/// The row of cluster c normally has storage index c. The few rows that don't fit there move to
/// spare rows at the end of the array, which have twice the capacity.
struct PairListView {
  int clusters;
  ListLengths capacity;
  ClusterRow* rows;
  Partner* all_partners;
  std::uint8_t* all_masks;

  ROIL_HD static int spare_rows(int clusters) { return clusters / 40 + 4; }
  static std::size_t storage_rows(int clusters) { return clusters + 2 * spare_rows(clusters); }
  /// A row's capacity in units of the normal one: 2 for a spare row.
  ROIL_INLINE int width(int storage) const { return storage < clusters ? 1 : 2; }

  ROIL_INLINE Partner* partners(int storage) const {
    return all_partners + std::int64_t{storage} * capacity.inner;
  }
  ROIL_INLINE std::uint8_t* masks(int cluster) const {
    return all_masks + std::int64_t{cluster} * capacity.masked;
  }
};

/// Full neighbour lists within the inner radius: one for each atom, so each pair appears twice.
/// Entries are interleaved so that a thread loads four at once and a cluster's loads coalesce.
struct NeighborListView {
  static constexpr int batch = 4;
  struct alignas(batch * sizeof(Partner)) Batch {
    Partner partners[batch];
  };

  int capacity;
  int* counts;
  Batch* batches;

  ROIL_INLINE Batch& batch_of(int slot, unsigned first) const {
    const std::int64_t row = std::int64_t{slot / cluster_size} * (capacity / batch);
    return batches[(row + first / batch) * cluster_size + slot % cluster_size];
  }
  ROIL_INLINE Partner& at(int slot, unsigned k) const {
    return batch_of(slot, k).partners[k % batch];
  }
};

/// The lengths of a row of the outer list. Partners with Lennard-Jones terms fill it from the
/// front, and the others from the back. Masked partners are never pruned, so the search writes them
/// straight to the inner row.
struct OuterRow {
  int with_lj, without_lj;
};

/// Owns the outer and the inner list. The inner list is per atom if `capacity.by_atom` is positive,
/// and per cluster otherwise. A row that overflows halts the clock, and reports the length that it
/// needs in `Control::lengths`.
template <class Real>
class PairList {
 public:
  PairList(Stream& stream, const Topology& topology, int slots, ListLengths capacity);

  /// Enlarges the rows after an overflow. The lists are empty until the next search.
  void grow(Stream& stream, const Control<Real>& control);

  /// Rebuilds the outer list. The atoms must just have been sorted into `grid`.
  void search(Stream& stream, AtomsView<Real> atoms, SearchGridView<Real> grid,
              Control<Real>* control);
  /// Rebuilds the inner list from the outer one. Halts the clock if an atom has moved further than
  /// the outer buffer allows.
  void prune(Stream& stream, AtomsView<Real> atoms, Control<Real>* control);
  /// Sums the atoms' displacements since the last prune and the last search into `control`.
  void measure_motion(Stream& stream, AtomsView<Real> atoms, Control<Real>* control);

  PairListView view() const {
    return {static_cast<int>(rows_.size()), capacity_, rows_.data(), inner_.data(), masks_.data()};
  }

  NeighborListView by_atom() const { return {capacity_.by_atom, counts_.data(), batches_.data()}; }

 private:
  void allocate(Stream& stream);

  ListLengths capacity_;
  /// The excluded partners of each atom, by id, in compressed sparse row form.
  Buffer<int> exclusion_start_, exclusions_;
  Buffer<ClusterRow> rows_;
  Buffer<OuterRow> outer_rows_;
  Buffer<Partner> inner_, outer_;
  Buffer<std::uint8_t> masks_;
  Buffer<int> counts_;
  Buffer<NeighborListView::Batch> batches_;
};

/// Row capacities that rarely overflow at this number density. With an infinite radius a row has
/// room for all `atoms`.
ListLengths estimate_list_capacity(int atoms, double density, double inner_radius,
                                   double outer_radius, bool exclusions, bool by_atom);
/// The device memory that a PairList takes.
std::size_t pair_list_bytes(int slots, ListLengths capacity);

}  // namespace roil::md
