#pragma once

#include <cstdint>

#include "roil/md/neighbors/spatial_order.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil::md {

/// Bit k of a mask says that the partner interacts with the cluster's atom k.
constexpr unsigned all_interact = (1U << cluster_size) - 1;

/// A cluster's partners come in three runs, each cheaper than the one before: those with a mask,
/// those with Lennard-Jones terms, and those with only a charge. These are the runs' ends.
struct alignas(16) Row {
  int masked, with_lj, total;
  /// The cluster's own atoms with Lennard-Jones terms, which come first.
  unsigned lj_atoms : 4;
  /// Where the row lies, in rows of the usual capacity.
  unsigned place : 28;
};

/// Each pair within the inner radius is in the row of one of its two clusters.
///
/// A cluster's row lies in the place of the same number, unless it is one of the few that are too
/// long for that. Those take one of the spare rows at the end, which are two places wide.
struct PairListView {
  int clusters;
  ListLengths capacity;
  Row* rows;
  Partner* all_partners;
  std::uint8_t* all_masks;

  ROIL_HD static int spare_rows(int clusters) { return clusters / 40 + 4; }
  static std::size_t places(int clusters) { return clusters + 2 * spare_rows(clusters); }
  ROIL_INLINE int width(int place) const { return place < clusters ? 1 : 2; }

  ROIL_INLINE Partner* partners(int place) const {
    return all_partners + std::int64_t{place} * capacity.inner;
  }
  ROIL_INLINE std::uint8_t* masks(int cluster) const {
    return all_masks + std::int64_t{cluster} * capacity.masked;
  }
};

/// Each atom's own partners within the inner radius, so each pair is there twice. A thread reads
/// four at once, and a cluster's threads read neighbouring memory.
struct AtomListsView {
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

/// An outer row has the partners with Lennard-Jones terms at its front, and the rest at its back.
/// Masked partners are never pruned, so they go straight to the inner row.
struct OuterRow {
  int with_lj, without_lj;
};

/// The outer list, which a search fills, and the inner list, which is pruned from it: by cluster,
/// or by atom if there is capacity for that. A row that doesn't fit halts the clock, and leaves its
/// length in `Control::lengths`.
template <class Real>
class PairList {
 public:
  PairList(Stream& stream, const Topology& topology, int slots, ListLengths capacity);

  /// Makes more room after a halt for a full list, and forgets the pairs.
  void grow(Stream& stream, const Control<Real>& control);

  void search(Stream& stream, AtomsView<Real> atoms, GridView<Real> grid, Control<Real>* control);
  /// Also halts the clock if an atom has gone too far for the outer list.
  void prune(Stream& stream, AtomsView<Real> atoms, Control<Real>* control);
  /// Adds up how far the atoms have gone since the last prune and the last search.
  void measure_motion(Stream& stream, AtomsView<Real> atoms, Control<Real>* control);

  PairListView view() const {
    return {static_cast<int>(rows_.size()), capacity_, rows_.data(), inner_.data(), masks_.data()};
  }

  AtomListsView by_atom() const { return {capacity_.by_atom, counts_.data(), batches_.data()}; }

 private:
  void allocate(Stream& stream);

  ListLengths capacity_;
  /// Each atom's excluded partners, by id, and where they start.
  Buffer<int> exclusion_start_, exclusions_;
  Buffer<Row> rows_;
  Buffer<OuterRow> outer_rows_;
  Buffer<Partner> inner_, outer_;
  Buffer<std::uint8_t> masks_;
  Buffer<int> counts_;
  Buffer<AtomListsView::Batch> batches_;
};

/// Row lengths that rarely overflow. An infinite radius takes in all `atoms`.
ListLengths expected_lengths(int atoms, double density, double inner_radius, double outer_radius,
                             bool exclusions, bool by_atom);
std::size_t pair_list_bytes(int slots, ListLengths capacity);

}  // namespace roil::md
