#include <algorithm>
#include <numbers>
#include <numeric>

#include "roil/device/loops/parallel_sum.hpp"
#include "roil/device/rounding.hpp"
#include "roil/md/neighbors/pair_list.hpp"
#include "roil/md/neighbors/pair_search.hpp"
#include "roil/md/neighbors/prune.hpp"

namespace roil::md {
namespace {

template <class Real>
struct MeasureMotion {
  AtomsView<Real> atoms;
  Control<Real>* control;

  ROIL_HD void operator()(int slot, DisplacementSums& sums) const {
    const Particle<Real> now = atoms.particle[slot];
    if (now.r.x == far_away) return;
    const double inner = displacement_squared(now, atoms.pruned[slot], control->cell.since_pruned);
    const double outer = displacement_squared(now, atoms.built[slot], control->cell.since_built);
    sums.inner_second += inner;
    sums.inner_fourth += square(inner);
    sums.outer_second += outer;
    sums.outer_fourth += square(outer);
    control->farthest_inner.offer(std::sqrt(static_cast<float>(inner)), slot);
    control->farthest_outer.offer(std::sqrt(static_cast<float>(outer)), slot);
  }
};

/// Row capacities are multiples of this many partners, so that rows start on 128-byte cache lines.
constexpr int row_alignment = 32;

}  // namespace

template <class Real>
PairList<Real>::PairList(Stream& stream, const Topology& topology, int slots, ListLengths capacity)
    : capacity_(capacity),
      rows_(stream, slots / cluster_size),
      outer_rows_(stream, slots / cluster_size),
      counts_(stream, capacity.by_atom > 0 ? slots : 0) {
  std::vector<int> start(topology.atoms.size() + 1), partners(2 * topology.exclusions.size());
  for (const AtomPair& pair : topology.exclusions) ++start[pair[0]], ++start[pair[1]];
  std::inclusive_scan(start.begin(), start.end(), start.begin());
  for (const AtomPair& pair : topology.exclusions) {
    partners[--start[pair[0]]] = pair[1];
    partners[--start[pair[1]]] = pair[0];
  }
  exclusion_start_ = {stream, start};
  exclusions_ = {stream, partners};
  allocate(stream);
}

template <class Real>
void PairList<Real>::grow(Stream& stream, const Control<Real>& control) {
  const ListLengths& needed = control.lengths;
  const auto grown = [](int capacity, int length, int multiple = row_alignment) {
    return length > capacity ? round_up(length + length / 20, multiple) : capacity;
  };
  capacity_.masked = grown(capacity_.masked, needed.masked);
  if (needed.outer > 2 * capacity_.outer ||
      control.spare_rows_taken > PairListView::spare_rows(view().clusters)) {
    // The order of threads decided which outer rows were dropped, so the inner lengths differ
    // between runs. Ignoring them keeps the growth reproducible.
    capacity_.outer = grown(capacity_.outer, std::max(capacity_.outer + 1, needed.outer * 2 / 3));
  } else {
    capacity_.inner = grown(capacity_.inner, needed.inner);
    capacity_.by_atom = grown(capacity_.by_atom, needed.by_atom, NeighborListView::batch);
  }
  capacity_.inner = std::max(capacity_.masked, capacity_.inner);
  allocate(stream);
}

template <class Real>
void PairList<Real>::allocate(Stream& stream) {
  inner_ = {};  // Free the old rows first, to keep the peak of memory down.
  outer_ = {};
  batches_ = {};
  batches_ = {stream, counts_.size() * capacity_.by_atom / NeighborListView::batch};
  const std::size_t storage_rows = PairListView::storage_rows(view().clusters);
  inner_ = {stream, storage_rows * capacity_.inner};
  outer_ = {stream, storage_rows * capacity_.outer};
  masks_ = {stream, rows_.size() * capacity_.masked};
}

template <class Real>
void PairList<Real>::search(Stream& stream, AtomsView<Real> atoms, SearchGridView<Real> grid,
                            Control<Real>* control) {
  for_each_team(stream, "search", view().clusters,
                PairSearch<Real>{atoms, grid, control, exclusion_start_.data(), exclusions_.data(),
                                 view(), outer_rows_.data(), outer_.data(), capacity_.by_atom > 0});
}

template <class Real>
void PairList<Real>::prune(Stream& stream, AtomsView<Real> atoms, Control<Real>* control) {
  const PruneTask<Real> task{atoms, control, view(), outer_rows_.data(), outer_.data()};
  if (capacity_.by_atom > 0) {
    for_each_team(stream, "prune", atoms.slots / PruneByAtom<Real>::atoms,
                  PruneByAtom<Real>{task, by_atom()});
  } else {
    for_each_team(stream, "prune", view().clusters, PruneByCluster<Real>{task});
  }
}

template <class Real>
void PairList<Real>::measure_motion(Stream& stream, AtomsView<Real> atoms, Control<Real>* control) {
  parallel_sum(stream, "measure motion", atoms.slots, &control->displacements,
               MeasureMotion<Real>{atoms, control});
}

template class PairList<float>;
template class PairList<double>;

ListLengths estimate_list_capacity(int atoms, double density, double inner_radius,
                                   double outer_radius, bool exclusions, bool by_atom) {
  const auto with_margin = [](double mean, double factor, int multiple) {
    return round_up(static_cast<int>(factor * mean + 4), multiple);
  };
  const auto within = [&](double radius) {
    return std::isinf(radius) ? atoms : 4 * std::numbers::pi / 3 * std::pow(radius, 3) * density;
  };
  // A cluster's partners reach about 0.45 of its edge further out than a single atom's do.
  const double extra = 0.45 * std::cbrt(cluster_size / density);
  // A small system can afford rows so long that they never have to grow.
  const double margin = atoms > large_system ? 1.1 : 1.4;
  const auto row = [&](double radius) {
    return with_margin(within(radius + extra) / (by_atom ? 1 : 2), margin, row_alignment);
  };
  const int masked = !exclusions ? 32 : atoms > large_system ? 64 : 96;
  if (!by_atom) return {masked, std::max(masked, row(inner_radius)), row(outer_radius), 0};
  return {masked, masked, row(outer_radius),
          with_margin(within(inner_radius), margin + 0.1, NeighborListView::batch)};
}

std::size_t pair_list_bytes(int slots, ListLengths capacity) {
  const int clusters = slots / cluster_size;
  const std::size_t partners =
      PairListView::storage_rows(clusters) * (capacity.inner + capacity.outer) +
      static_cast<std::size_t>(slots) * capacity.by_atom;
  return (sizeof(ClusterRow) + sizeof(OuterRow) + capacity.masked) * clusters +
         sizeof(Partner) * partners;
}

}  // namespace roil::md
