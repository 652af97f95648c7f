#pragma once

#include <limits>

#include "roil/device/loops/teams.hpp"
#include "roil/device/rounding.hpp"
#include "roil/md/neighbors/pair_list.hpp"

namespace roil::md {

/// An atom in a form that makes a squared distance three fused operations: that of `r` is
/// `score(r) + |r|^2`. Positions count from a point nearby, which keeps the digits.
template <class Real>
struct alignas(4 * sizeof(Real)) Target {
  Vec3<Real> pull;
  Real offset;

  /// The sum's terms cancel, with an error of up to 9 epsilon |r|^2. Taking more than that off
  /// means that no pair is missed, however far it is from that point.
  ROIL_INLINE static Target at(Vec3<Real> r) {
    constexpr Real lowered = 1 - 16 * std::numeric_limits<Real>::epsilon();
    return {r * -2, norm_squared(r) * lowered};
  }
  ROIL_INLINE Real score(Vec3<Real> r) const {
    return pull.x * r.x + (pull.y * r.y + (pull.z * r.z + offset));
  }
};

/// A cluster's atom with the least coordinates. That is no padding, nor an atom that has flown far
/// off, from which the others would seem near to every candidate.
template <class Real>
ROIL_INLINE Vec3<Real> innermost_of(const Particle<Real>* cluster) {
  Vec3<Real> origin = Particle<Real>(cluster[0]).r;
  ROIL_UNROLL
  for (int k = 1; k < cluster_size; ++k) {
    const Vec3<Real> r = Particle<Real>(cluster[k]).r;
    if (norm_squared(r) < norm_squared(origin)) origin = r;
  }
  return origin;
}

/// A cluster's atoms, from one of them.
template <class Real>
struct Targets {
  Target<Real> atom[cluster_size];
  Vec3<Real> origin;

  /// A team calls this together.
  ROIL_INLINE void load(const Particle<Real>* cluster, Vec3<Real> from) {
    for (int k = Team::lane(); k < cluster_size; k += Team::size())
      atom[k] = Target<Real>::at(cluster[k].r - from);
    if (Team::lane() == 0) origin = from;
    Team::sync();
  }

  /// Whether `r` is closer than the radius to any of them.
  ROIL_INLINE bool near(Vec3<Real> r, Real radius_squared) const {
    r -= origin;
    Real least = atom[0].score(r);
    ROIL_UNROLL
    for (int k = 1; k < cluster_size; ++k) least = lesser(least, atom[k].score(r));
    return least + norm_squared(r) < radius_squared;
  }
};

/// Fills one cluster's outer row: first the clusters whose bounds are near, then their atoms.
template <class Real>
struct Search {
  static constexpr int filter_words = 128, queue_capacity = 256;

  struct Scratch {
    Targets<Real> own;
    /// A bit for each slot, modulo their number, that may be excluded from an atom of the cluster.
    unsigned filter[filter_words];
    /// The first slots of clusters whose atoms are yet to be tried.
    Partner queue[queue_capacity];
    int spare;
  };

  struct Progress {
    int cluster, place;
    Bounds<Real> bounds;
    Real radius;
    int queued = 0, masked = 0, with_lj = 0, without_lj = 0;

    ROIL_INLINE int length() const { return with_lj + without_lj; }
  };

  AtomsView<Real> atoms;
  GridView<Real> grid;
  Control<Real>* control;
  const int *exclusion_start, *exclusions;
  PairListView list;
  OuterRow* outer_rows;
  Partner* outer;
  /// Whether each pair goes into the rows of both its clusters.
  bool both_ways;

  ROIL_HD void operator()(int cluster, Scratch& scratch) const {
    Progress progress{cluster, cluster, grid.bounds[cluster], Real(control->limits.outer_radius)};
    const bool empty = progress.bounds.low.x > progress.bounds.high.x;
    if (!empty) {
      prepare(cluster, scratch);
      do {
        visit_images(progress, scratch);
        try_queued(progress, scratch);
      } while (move_to_spare_row(progress, scratch));
    }
    if (Team::lane() == 0) finish(progress);
  }

  /// Starts again in a spare row, if the cluster's own is too short and one is left.
  ROIL_HD bool move_to_spare_row(Progress& progress, Scratch& scratch) const {
    if (progress.length() <= list.capacity.outer || progress.place != progress.cluster)
      return false;
    if (Team::lane() == 0) scratch.spare = atomic_add(&control->spare_rows_taken, 1);
    Team::sync();
    if (scratch.spare >= PairListView::spare_rows(list.clusters)) return false;
    progress = {progress.cluster, list.clusters + 2 * scratch.spare, progress.bounds,
                progress.radius};
    return true;
  }

  ROIL_HD void prepare(int cluster, Scratch& scratch) const {
    for (int k = Team::lane(); k < filter_words; k += Team::size()) scratch.filter[k] = 0;
    const Particle<Real>* own = atoms.particle + cluster * cluster_size;
    scratch.own.load(own, innermost_of(own));
    constexpr int lanes_per_atom = 4;
    for (int k = Team::lane(); k < cluster_size * lanes_per_atom; k += Team::size()) {
      const int id = atoms.id[cluster * cluster_size + k / lanes_per_atom];
      if (id == no_atom) continue;
      const int end = exclusion_start[id + 1];
      for (int e = exclusion_start[id] + k % lanes_per_atom; e < end; e += lanes_per_atom) {
        const int slot = atoms.slot_of[exclusions[e]];
        atomic_or(&scratch.filter[slot / 32 % filter_words], 1U << slot % 32);
      }
    }
    Team::sync();
  }

  ROIL_HD void visit_images(Progress& progress, Scratch& scratch) const {
    const Cell<Real>& cell = control->cell;
    const auto heights = heights_of(cell.box).template as<Real>();
    const Vec3<Real> reach{progress.radius, progress.radius, progress.radius};
    const int images = atoms.images.count();
    for (int first = 0; first < images; first += Team::size()) {
      // The lanes share out the images, few of which are in reach.
      const int tried = lesser(first + Team::lane(), images - 1);
      const Vec3<Real> offset = atoms.images.shifts[tried].r;
      const Vec3<Real> low = progress.bounds.low - reach - offset;
      const Vec3<Real> high = progress.bounds.high + reach - offset;
      bool wanted = tried == first + Team::lane();
      ROIL_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        wanted &= !cell.periodic[axis] || (high[axis] >= 0 && low[axis] <= heights[axis]);
      }
      for (unsigned lanes = Team::vote(wanted); lanes != 0; lanes &= lanes - 1) {
        visit_columns(first + Team::first_lane(lanes), progress, scratch);
      }
    }
  }

  ROIL_HD void visit_columns(int shift, Progress& progress, Scratch& scratch) const {
    const Cell<Real>& cell = control->cell;
    const Vec3<Real> low = progress.bounds.low - atoms.images.shifts[shift].r;
    const Vec3<Real> high = progress.bounds.high - atoms.images.shifts[shift].r;
    const Vec3<Real> reach{progress.radius, progress.radius, progress.radius};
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
          const bool wanted = other < end && owns(progress.cluster, other, shift) &&
                              gap_squared(low, high, grid.bounds[other]) < square(progress.radius);
          const int place = Team::append(wanted, progress.queued);
          if (wanted) scratch.queue[place] = atoms.images.partner(other * cluster_size, shift);
          if (progress.queued > queue_capacity - 32) try_queued(progress, scratch);
        }
      }
    }
  }

  /// Which of two clusters lists their pairs. A block's clusters take turns like the squares of a
  /// chessboard, which keeps all rows about equally long.
  ROIL_INLINE bool owns(int cluster, int other, int shift) const {
    if (both_ways) return true;
    if (cluster == other) return shift >= atoms.images.centre();
    const int apart = cluster ^ other;
    return ((apart ^ apart >> 1 ^ apart >> 2) & 1) == (cluster < other);
  }

  ROIL_INLINE static Real gap_squared(Vec3<Real> low, Vec3<Real> high, Bounds<Real> other) {
    Real sum = 0;
    ROIL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Real gap = greater(other.low[axis] - high[axis], low[axis] - other.high[axis]);
      sum += square(greater<Real>(gap, 0));
    }
    return sum;
  }

  ROIL_HD void try_queued(Progress& progress, Scratch& scratch) const {
    Team::sync();
    const int candidates = progress.queued * cluster_size;
    for (int first = 0; first < candidates; first += Team::size()) {
      const int k = lesser(first + Team::lane(), candidates - 1);
      const Partner partner{scratch.queue[k / cluster_size].bits + k % cluster_size};
      const Vec3<Real> r = atoms.shifted(partner).r;
      const bool has_lj = both_ways || atoms.type[atoms.images.slot(partner)] != no_lennard_jones;
      const bool near = k == first + Team::lane() && r.x < far_away / 2 &&
                        scratch.own.near(r, square(progress.radius));
      add(progress, partner, near ? mask_of(progress.cluster, partner, scratch) : 0, has_lj);
    }
    progress.queued = 0;
    Team::sync();
  }

  ROIL_HD unsigned mask_of(int cluster, Partner partner, const Scratch& scratch) const {
    const int slot = atoms.images.slot(partner);
    unsigned mask = all_interact;
    if (slot / cluster_size == cluster && atoms.images.image(partner) == atoms.images.centre()) {
      const unsigned own_bit = 1U << slot % cluster_size;
      mask = both_ways ? all_interact ^ own_bit : own_bit - 1;
    }
    if ((scratch.filter[slot / 32 % filter_words] >> slot % 32 & 1) == 0) return mask;
    const int id = atoms.id[slot];
    for (int e = exclusion_start[id]; e < exclusion_start[id + 1]; ++e) {
      const int excluded = atoms.slot_of[exclusions[e]];
      if (excluded / cluster_size == cluster) mask &= ~(1U << excluded % cluster_size);
    }
    return mask;
  }

  ROIL_INLINE void add(Progress& progress, Partner partner, unsigned mask, bool has_lj) const {
    const bool whole = mask == all_interact, partial = !whole && mask != 0;
    const int masked = Team::append(partial, progress.masked);
    const int front = Team::append(whole && has_lj, progress.with_lj);
    const int back = Team::append(whole && !has_lj, progress.without_lj);
    if (partial && masked < list.capacity.masked) {
      list.partners(progress.place)[masked] = partner;
      list.masks(progress.cluster)[masked] = mask;
    }
    const int room = list.width(progress.place) * list.capacity.outer;
    if (whole && progress.length() <= room) {
      Partner* row = outer + std::int64_t{progress.place} * list.capacity.outer;
      row[has_lj ? front : room - 1 - back] = partner;
    }
  }

  ROIL_HD void finish(Progress progress) const {
    const int length = progress.length();
    const bool too_long = length > list.width(progress.place) * list.capacity.outer;
    // Which rows get the last spare ones is a matter of chance, so all long rows report.
    if (length > list.capacity.outer) atomic_max(&control->lengths.outer, length);
    if (progress.masked > list.capacity.masked)
      atomic_max(&control->lengths.masked, progress.masked);
    if (progress.masked > list.capacity.masked || too_long) {
      control->clock.halt(0, Clock::list_full);
      progress.masked = progress.with_lj = progress.without_lj = 0;
    }
    list.rows[progress.cluster] = {progress.masked, 0, 0,
                                   static_cast<unsigned>(progress.bounds.lj_atoms),
                                   static_cast<unsigned>(progress.place)};
    outer_rows[progress.cluster] = {progress.with_lj, progress.without_lj};
  }
};

}  // namespace roil::md
