#pragma once

#include "roil/device/rounding.hpp"
#include "roil/md/neighbors/pair_search.hpp"

namespace roil::md {

/// What both kinds of pruning share.
template <class Real>
struct PruneTask {
  AtomsView<Real> atoms;
  Control<Real>* control;
  PairListView list;
  const OuterRow* outer_rows;
  const Partner* outer;

  ROIL_INLINE const Partner* outer_row(int place) const {
    return outer + std::int64_t{place} * list.capacity.outer;
  }

  /// Notes where an atom is, and checks that the outer list still holds for it.
  ROIL_INLINE void note(int slot) const {
    Cell<Real>& cell = control->cell;
    const Particle<Real> now = atoms.particle[slot];
    const Real moved = displacement_squared(now, atoms.built[slot], cell.since_built);
    atoms.pruned[slot] = now;
    if (now.r.x != far_away && moved > square(Real(control->limits.outer_displacement))) {
      control->clock.halt(0, Clock::left_outer_list);
    }
    if (slot != 0) return;
    cell.pruned_box = cell.box;
    cell.since_pruned = {1, 1, 1};
  }

  /// Gives `length`, or zero and a halt if it exceeds `width` times `capacity`.
  ROIL_INLINE int fit(int length, int width, int capacity, int* needed) const {
    if (length <= width * capacity) return length;
    atomic_max(needed, ceil_div(length, width));
    control->clock.halt(0, Clock::list_full);
    return 0;
  }
};

/// A team takes one cluster.
template <class Real>
struct PruneByCluster {
  using Scratch = Targets<Real>;

  PruneTask<Real> task;

  ROIL_HD void operator()(int cluster, Scratch& scratch) const {
    const ListLengths& capacity = task.list.capacity;
    const OuterRow counts = task.outer_rows[cluster];
    Row& row = task.list.rows[cluster];
    const int place = row.place, width = task.list.width(place);
    int total = row.masked;
    for (int k = Team::lane(); k < cluster_size; k += Team::size())
      task.note(cluster * cluster_size + k);
    const Particle<Real>* own = task.atoms.particle + cluster * cluster_size;
    scratch.load(own, own[0].r);

    const Partner* outer = task.outer_row(place);
    keep_near(place, scratch, outer, counts.with_lj, total);
    const int with_lj = total;
    keep_near(place, scratch, outer + width * capacity.outer - counts.without_lj, counts.without_lj,
              total);
    if (Team::lane() != 0) return;
    row.with_lj = with_lj;
    row.total = task.fit(total, width, capacity.inner, &task.control->lengths.inner);
  }

  ROIL_INLINE void keep_near(int place, const Scratch& scratch, const Partner* candidates,
                             int count, int& total) const {
    const Real radius_squared = square(Real(task.control->limits.inner_radius));
    Partner* kept = task.list.partners(place);
    const int room = task.list.width(place) * task.list.capacity.inner;
    // Several loads are in flight at once, since their latency is what this loop waits for.
    constexpr int batch = 4;
    for (int first = 0; first < count; first += batch * Team::size()) {
      Partner partner[batch];
      Vec3<Real> r[batch];
      ROIL_UNROLL
      for (int b = 0; b < batch; ++b) {
        partner[b] = candidates[lesser(first + b * Team::size() + Team::lane(), count - 1)];
        r[b] = task.atoms.shifted(partner[b]).r;
      }
      ROIL_UNROLL
      for (int b = 0; b < batch; ++b) {
        if (first + b * Team::size() >= count) break;
        const bool near =
            scratch.near(r[b], radius_squared) && first + b * Team::size() + Team::lane() < count;
        const int k = Team::append(near, total);
        if (near && k < room) kept[k] = partner[b];
      }
    }
  }
};

/// A team takes four clusters, an atom to a lane. It stages their candidates a word's worth at a
/// time, and each atom marks its near ones. After a window of words, all atoms write theirs out in
/// step and in whole batches, since scattered stores would take longer than all the rest.
template <class Real>
struct PruneByAtom {
  using Batch = AtomListsView::Batch;
  static constexpr int clusters = 4, atoms = clusters * cluster_size;
  static constexpr int word = 32, words = 10, window = words * word;

  struct Scratch {
    /// The extra columns keep the clusters in different banks of shared memory.
    Target<Real> target[clusters][word + 1];
    Partner partner[clusters][window + 8];
    unsigned near[words][atoms];
    int count[atoms];
  };

  /// A cluster's masked partners, and then its outer row.
  struct Candidates {
    const Partner *masked, *rest;
    int masked_count, count;

    ROIL_INLINE Partner operator[](int k) const {
      return k >= count ? Partner{} : *(k < masked_count ? masked + k : rest + (k - masked_count));
    }
  };

  PruneTask<Real> task;
  AtomListsView lists;

  ROIL_HD void operator()(int item, Scratch& scratch) const {
    const int first_cluster = item * clusters, first_slot = item * atoms;
    const auto each_atom = [](auto work) {
      for (int own = Team::lane(); own < atoms; own += Team::size()) work(own);
    };
    each_atom([&](int own) {
      task.note(first_slot + own);
      scratch.count[own] = 0;
    });
    int longest = 0;
    for (int c = 0; c < clusters; ++c)
      longest = greater(longest, candidates(first_cluster + c).count);

    for (int start = 0; start < longest; start += window) {
      const int used = lesser(words, ceil_div(longest - start, word));
      for (int k = Team::lane(); k < word; k += Team::size())
        fetch(first_cluster, start, k, scratch);
      for (int w = 0; w < used; ++w) {
        for (int k = Team::lane(); k < word; k += Team::size()) stage(first_cluster, w, k, scratch);
        Team::sync();
        each_atom([&](int own) {
          scratch.near[w][own] =
              mark(first_slot + own, start + w * word, scratch.target[own / cluster_size]);
        });
        Team::sync();
      }
      each_atom([&](int own) { write(first_slot + own, own, used, scratch); });
      Team::sync();
    }
    each_atom([&](int own) {
      lists.counts[first_slot + own] =
          task.fit(scratch.count[own], 1, lists.capacity, &task.control->lengths.by_atom);
    });
  }

  ROIL_INLINE Candidates candidates(int cluster) const {
    const Row row = task.list.rows[cluster];
    return {task.list.partners(row.place), task.outer_row(row.place), row.masked,
            row.masked + task.outer_rows[cluster].with_lj};
  }

  /// Copies place `k` of each word. All loads come first, so that their latencies overlap.
  ROIL_INLINE void fetch(int first_cluster, int start, int k, Scratch& scratch) const {
    Partner partner[clusters][words];
    ROIL_UNROLL
    for (int c = 0; c < clusters; ++c) {
      const Candidates row = candidates(first_cluster + c);
      ROIL_UNROLL
      for (int w = 0; w < words; ++w) partner[c][w] = row[start + w * word + k];
    }
    ROIL_UNROLL
    for (int c = 0; c < clusters; ++c) {
      ROIL_UNROLL
      for (int w = 0; w < words; ++w) scratch.partner[c][w * word + k] = partner[c][w];
    }
  }

  ROIL_INLINE void stage(int first_cluster, int w, int k, Scratch& scratch) const {
    Target<Real> target[clusters];
    ROIL_UNROLL
    for (int c = 0; c < clusters; ++c) {
      const Particle<Real> origin = task.atoms.particle[(first_cluster + c) * cluster_size];
      target[c] =
          Target<Real>::at(task.atoms.shifted(scratch.partner[c][w * word + k]).r - origin.r);
    }
    ROIL_UNROLL
    for (int c = 0; c < clusters; ++c) scratch.target[c][k] = target[c];
  }

  /// A bit for each candidate from `first` on that is near the atom and interacts with it.
  ROIL_INLINE unsigned mark(int slot, int first, const Target<Real>* targets) const {
    const int cluster = slot / cluster_size;
    const Candidates row = candidates(cluster);
    const Particle<Real> atom = task.atoms.particle[slot];
    if (atom.r.x == far_away || first >= row.count) return 0;
    const Vec3<Real> r = atom.r - Particle<Real>(task.atoms.particle[cluster * cluster_size]).r;
    const Real limit = square(Real(task.control->limits.inner_radius)) - norm_squared(r);
    unsigned near = 0;
    ROIL_UNROLL
    for (int k = 0; k < word; ++k) {
      if (Target<Real>(targets[k]).score(r) < limit) near |= 1U << k;
    }
    const std::uint8_t* masks = task.list.masks(cluster) + first;
    for (int k = 0; k < lesser(word, row.masked_count - first); ++k) {
      near &= ~((~masks[k] >> slot % cluster_size & 1U) << k);
    }
    return near & ~0U >> greater(0, first + word - row.count);
  }

  ROIL_INLINE void write(int slot, int own, int used, Scratch& scratch) const {
    int count = scratch.count[own], end = count;
    for (int w = 0; w < used; ++w) end += count_bits(scratch.near[w][own]);
    scratch.count[own] = end;
    if (end > lists.capacity) return;

    int w = -1;
    unsigned near = 0;
    const auto next = [&] {
      while (near == 0) near = scratch.near[++w][own];
      const int k = lowest_bit(near);
      near &= near - 1;
      return scratch.partner[own / cluster_size][w * word + k];
    };
    for (; count < end && count % AtomListsView::batch != 0; ++count)
      lists.at(slot, count) = next();
    for (; count < end; count += AtomListsView::batch) {
      Batch batch{};
      ROIL_UNROLL
      for (int k = 0; k < AtomListsView::batch; ++k)
        batch.partners[k] = count + k < end ? next() : batch.partners[0];
      lists.batch_of(slot, count) = batch;
    }
  }
};

}  // namespace roil::md
