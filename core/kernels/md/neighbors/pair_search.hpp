#pragma once

// The pair search, which fills the outer list. A team, a warp on the GPU or one thread on the CPU,
// works on one cluster.

#include <limits>

#include "roil/device/loops/teams.hpp"
#include "roil/device/rounding.hpp"
#include "roil/md/neighbors/pair_list.hpp"

namespace roil::md {

/// The terms of |r - a|^2 = |r|^2 - 2 a.r + |a|^2 that depend on an atom at a, so that a distance
/// test takes three fused multiply-adds. Positions are relative to a nearby origin, which limits
/// cancellation.
template <class Real>
struct alignas(4 * sizeof(Real)) DistanceTerms {
  Vec3<Real> minus_two_r;
  Real r_squared;

  /// The expanded sum has a rounding error of up to 9 epsilon |a|^2. Lowering |a|^2 by more than
  /// that errs towards listing a pair, however far the atom is from the origin.
  ROIL_INLINE static DistanceTerms at(Vec3<Real> r) {
    constexpr Real safety_factor = 1 - 16 * std::numeric_limits<Real>::epsilon();
    return {r * -2, norm_squared(r) * safety_factor};
  }
  /// The squared distance from `r`, less |r|^2.
  ROIL_INLINE Real partial_distance_squared(Vec3<Real> r) const {
    return minus_two_r.x * r.x + (minus_two_r.y * r.y + (minus_two_r.z * r.z + r_squared));
  }
};

/// The position of the cluster's atom that is nearest to (0, 0, 0), as an origin for DistanceTerms.
/// With a padding slot or a far-flung atom as their origin, the others would seem in range of
/// everything.
template <class Real>
ROIL_INLINE Vec3<Real> atom_nearest_origin(const Particle<Real>* cluster) {
  Vec3<Real> origin = Particle<Real>(cluster[0]).r;
  ROIL_UNROLL
  for (int k = 1; k < cluster_size; ++k) {
    const Vec3<Real> r = Particle<Real>(cluster[k]).r;
    if (norm_squared(r) < norm_squared(origin)) origin = r;
  }
  return origin;
}

/// A cluster's atoms relative to `origin`, ready for distance tests.
template <class Real>
struct ClusterAtoms {
  DistanceTerms<Real> atom[cluster_size];
  Vec3<Real> origin;

  /// All lanes of a team must call this.
  ROIL_INLINE void load(const Particle<Real>* cluster, Vec3<Real> from) {
    for (int k = Team::lane(); k < cluster_size; k += Team::size())
      atom[k] = DistanceTerms<Real>::at(cluster[k].r - from);
    if (Team::lane() == 0) origin = from;
    Team::sync();
  }

  /// Whether `r` is within the radius of any atom of the cluster.
  ROIL_INLINE bool in_range(Vec3<Real> r, Real radius_squared) const {
    r -= origin;
    Real nearest = atom[0].partial_distance_squared(r);
    ROIL_UNROLL
    for (int k = 1; k < cluster_size; ++k)
      nearest = lesser(nearest, atom[k].partial_distance_squared(r));
    return nearest + norm_squared(r) < radius_squared;
  }
};

/// Fills the outer row of one cluster. It queues the clusters whose bounding boxes are in range,
/// and then tests their atoms one by one.
template <class Real>
struct PairSearch {
  static constexpr int filter_words = 128, queue_capacity = 256;

  struct Scratch {
    ClusterAtoms<Real> cluster_atoms;
    /// A one-hash Bloom filter of the slots that are excluded from an atom of the cluster. It
    /// spares most candidates the walk through their exclusions.
    unsigned exclusion_filter[filter_words];
    /// The first slot of each cluster whose atoms are still to be tested.
    Partner queue[queue_capacity];
    /// The spare row that lane 0 has claimed, for the other lanes to read.
    int spare;
  };

  /// The row that is being filled.
  struct RowState {
    int cluster, storage;
    ClusterBounds<Real> bounds;
    Real radius;
    int queued = 0, masked = 0, with_lj = 0, without_lj = 0;

    ROIL_INLINE int length() const { return with_lj + without_lj; }
  };

  AtomsView<Real> atoms;
  SearchGridView<Real> grid;
  Control<Real>* control;
  const int *exclusion_start, *exclusions;
  PairListView list;
  OuterRow* outer_rows;
  Partner* outer;
  /// Whether each pair goes into the rows of both its clusters, as per-atom neighbour lists need.
  bool full_list;

  ROIL_HD void operator()(int cluster, Scratch& scratch) const {
    RowState row{cluster, cluster, grid.bounds[cluster], Real(control->limits.outer_radius)};
    const bool empty = row.bounds.low.x > row.bounds.high.x;
    if (!empty) {
      load_cluster(cluster, scratch);
      do {
        visit_images(row, scratch);
        test_queued_clusters(row, scratch);
      } while (move_to_spare_row(row, scratch));
    }
    if (Team::lane() == 0) finish(row);
  }

  /// If the row has overflowed and a spare row is left, claims it and returns true, so that the
  /// search is repeated.
  ROIL_HD bool move_to_spare_row(RowState& row, Scratch& scratch) const {
    if (row.length() <= list.capacity.outer || row.storage != row.cluster) return false;
    if (Team::lane() == 0) scratch.spare = atomic_add(&control->spare_rows_taken, 1);
    Team::sync();
    if (scratch.spare >= PairListView::spare_rows(list.clusters)) return false;
    row = {row.cluster, list.clusters + 2 * scratch.spare, row.bounds, row.radius};
    return true;
  }

  ROIL_HD void load_cluster(int cluster, Scratch& scratch) const {
    for (int k = Team::lane(); k < filter_words; k += Team::size()) scratch.exclusion_filter[k] = 0;
    const Particle<Real>* cluster_atoms = atoms.particle + cluster * cluster_size;
    scratch.cluster_atoms.load(cluster_atoms, atom_nearest_origin(cluster_atoms));
    constexpr int lanes_per_atom = 4;
    for (int k = Team::lane(); k < cluster_size * lanes_per_atom; k += Team::size()) {
      const int id = atoms.id[cluster * cluster_size + k / lanes_per_atom];
      if (id == no_atom) continue;
      const int end = exclusion_start[id + 1];
      for (int e = exclusion_start[id] + k % lanes_per_atom; e < end; e += lanes_per_atom) {
        const int slot = atoms.slot_of[exclusions[e]];
        atomic_or(&scratch.exclusion_filter[slot / 32 % filter_words], 1U << slot % 32);
      }
    }
    Team::sync();
  }

  ROIL_HD void visit_images(RowState& row, Scratch& scratch) const {
    const Cell<Real>& cell = control->cell;
    const auto heights = heights_of(cell.box).template as<Real>();
    const Vec3<Real> reach{row.radius, row.radius, row.radius};
    const int images = atoms.images.count();
    for (int first = 0; first < images; first += Team::size()) {
      // Each lane tests one periodic image. Few of them are in range.
      const int image = lesser(first + Team::lane(), images - 1);
      const Vec3<Real> offset = atoms.images.shifts[image].r;
      const Vec3<Real> low = row.bounds.low - reach - offset;
      const Vec3<Real> high = row.bounds.high + reach - offset;
      bool wanted = image == first + Team::lane();
      ROIL_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        wanted &= !cell.periodic[axis] || (high[axis] >= 0 && low[axis] <= heights[axis]);
      }
      for (unsigned lanes = Team::vote(wanted); lanes != 0; lanes &= lanes - 1) {
        visit_columns(first + Team::first_lane(lanes), row, scratch);
      }
    }
  }

  ROIL_HD void visit_columns(int shift, RowState& row, Scratch& scratch) const {
    const Cell<Real>& cell = control->cell;
    const Vec3<Real> low = row.bounds.low - atoms.images.shifts[shift].r;
    const Vec3<Real> high = row.bounds.high - atoms.images.shifts[shift].r;
    const Vec3<Real> reach{row.radius, row.radius, row.radius};
    const Vec3<Real> inverse_heights{cell.reciprocal[0].x, cell.reciprocal[1].y,
                                     cell.reciprocal[2].z};
    const Vec3<int> from = grid.columns.locate(low - reach, inverse_heights);
    const Vec3<int> to = grid.columns.locate(high + reach, inverse_heights);
    constexpr int per_block = block_size / cluster_size;

    for (int x = from.x; x <= to.x; ++x) {
      for (int y = from.y; y <= to.y; ++y) {
        const int column = x * grid.columns.y + y;
        const int* start = grid.cell_start + column * grid.columns.cells;
        const int base = grid.block_start[column];
        const int begin = (base + (start[from.z] - start[0]) / block_size) * per_block;
        const int end = (base + ceil_div(start[to.z + 1] - start[0], block_size)) * per_block;
        for (int first = begin; first < end; first += Team::size()) {
          const int other = first + Team::lane();
          const bool wanted =
              other < end && lists_pair(row, other, shift) &&
              box_distance_squared(low, high, grid.bounds[other]) < square(row.radius);
          const int index = Team::append(wanted, row.queued);
          if (wanted) scratch.queue[index] = atoms.images.partner(other * cluster_size, shift);
          if (row.queued > queue_capacity - 32) test_queued_clusters(row, scratch);
        }
      }
    }
  }

  /// Whether the pairs between two clusters belong in `row`. The choice alternates like the
  /// squares of a chessboard, which keeps all rows about equally long. But a cluster with
  /// alchemical atoms leaves what it can to the others, since all its own partners need masks.
  ROIL_INLINE bool lists_pair(const RowState& row, int other, int shift) const {
    if (full_list) return true;
    const int cluster = row.cluster;
    if (cluster == other) return shift >= atoms.images.centre();
    const bool is_other_alchemical = alchemical_atoms_of(other) != 0;
    if (is_other_alchemical != (row.bounds.alchemical_atoms != 0)) return is_other_alchemical;
    const int apart = cluster ^ other;
    return ((apart ^ apart >> 1 ^ apart >> 2) & 1) == (cluster < other);
  }

  ROIL_INLINE unsigned alchemical_atoms_of(int cluster) const {
    return grid.is_alchemical ? grid.bounds[cluster].alchemical_atoms : 0;
  }

  /// The squared distance between two axis-aligned boxes.
  ROIL_INLINE static Real box_distance_squared(Vec3<Real> low, Vec3<Real> high,
                                               ClusterBounds<Real> other) {
    Real sum = 0;
    ROIL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Real gap = greater(other.low[axis] - high[axis], low[axis] - other.high[axis]);
      sum += square(greater<Real>(gap, 0));
    }
    return sum;
  }

  ROIL_HD void test_queued_clusters(RowState& row, Scratch& scratch) const {
    Team::sync();
    const int candidates = row.queued * cluster_size;
    for (int first = 0; first < candidates; first += Team::size()) {
      const int k = lesser(first + Team::lane(), candidates - 1);
      const Partner partner{scratch.queue[k / cluster_size].bits + k % cluster_size};
      const Vec3<Real> r = atoms.shifted(partner).r;
      const bool has_lj = full_list || atoms.type[atoms.images.slot(partner)] != no_lennard_jones;
      const bool in_range = k == first + Team::lane() && r.x < far_away / 2 &&
                            scratch.cluster_atoms.in_range(r, square(row.radius));
      add(row, partner, in_range ? interaction_mask(row, partner, scratch) : 0, has_lj);
    }
    row.queued = 0;
    Team::sync();
  }

  /// The atoms of the cluster that `partner` interacts with: not those that it is excluded from,
  /// and within its own cluster not itself, nor any pair twice. Alchemical atoms interact with
  /// none.
  ROIL_HD unsigned interaction_mask(const RowState& row, Partner partner,
                                    const Scratch& scratch) const {
    const int cluster = row.cluster, slot = atoms.images.slot(partner);
    if (alchemical_atoms_of(slot / cluster_size) >> slot % cluster_size & 1) return 0;
    unsigned mask = all_interact & ~row.bounds.alchemical_atoms;
    if (slot / cluster_size == cluster && atoms.images.image(partner) == atoms.images.centre()) {
      const unsigned own_bit = 1U << slot % cluster_size;
      mask &= full_list ? all_interact ^ own_bit : own_bit - 1;
    }
    if ((scratch.exclusion_filter[slot / 32 % filter_words] >> slot % 32 & 1) == 0) return mask;
    const int id = atoms.id[slot];
    for (int e = exclusion_start[id]; e < exclusion_start[id + 1]; ++e) {
      const int excluded = atoms.slot_of[exclusions[e]];
      if (excluded / cluster_size == cluster) mask &= ~(1U << excluded % cluster_size);
    }
    return mask;
  }

  /// Appends each lane's partner to the section where it belongs. A mask of zero adds nothing.
  ROIL_INLINE void add(RowState& row, Partner partner, unsigned mask, bool has_lj) const {
    const bool unmasked = mask == all_interact, partial = !unmasked && mask != 0;
    const int masked = Team::append(partial, row.masked);
    const int front = Team::append(unmasked && has_lj, row.with_lj);
    const int back = Team::append(unmasked && !has_lj, row.without_lj);
    if (partial && masked < list.capacity.masked) {
      list.partners(row.storage)[masked] = partner;
      list.masks(row.cluster)[masked] = mask;
    }
    const int capacity = list.width(row.storage) * list.capacity.outer;
    if (unmasked && row.length() <= capacity) {
      Partner* entries = outer + std::int64_t{row.storage} * list.capacity.outer;
      entries[has_lj ? front : capacity - 1 - back] = partner;
    }
  }

  ROIL_HD void finish(RowState row) const {
    const int length = row.length();
    const bool too_long = length > list.width(row.storage) * list.capacity.outer;
    // The order of threads decides which rows get the last spare ones. To keep growth reproducible,
    // every long row reports its length.
    if (length > list.capacity.outer) atomic_max(&control->lengths.outer, length);
    if (row.masked > list.capacity.masked) atomic_max(&control->lengths.masked, row.masked);
    if (row.masked > list.capacity.masked || too_long) {
      control->clock.halt(0, Clock::list_full);
      row.masked = row.with_lj = row.without_lj = 0;
    }
    list.rows[row.cluster] = {row.masked, 0, 0, static_cast<unsigned>(row.bounds.lj_atoms),
                              static_cast<unsigned>(row.storage)};
    outer_rows[row.cluster] = {row.with_lj, row.without_lj};
  }
};

}  // namespace roil::md
