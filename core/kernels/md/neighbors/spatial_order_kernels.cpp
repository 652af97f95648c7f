#include <bit>

#include "roil/device/loops/teams.hpp"
#include "roil/device/parallel_for.hpp"
#include "roil/device/rounding.hpp"
#include "roil/md/neighbors/spatial_order.hpp"

namespace roil::md {
namespace {

template <class Real>
struct GatherById {
  AtomsView<Real> atoms;
  Position* positions;
  Velocity* velocities;

  ROIL_HD void operator()(int id) const {
    positions[id] = atoms.position[atoms.slot_of[id]];
    velocities[id] = atoms.velocity[atoms.slot_of[id]];
  }
};

/// Wraps an atom into the brick, and makes the index of its cell its sort key.
template <class Real>
struct WrapAndFindCell {
  SearchGrid columns;
  Control<Real>* control;
  int count;
  Position* positions;
  std::uint32_t* keys;
  int* ids;

  ROIL_HD void operator()(int id) const {
    Cell<Real>* cell = &control->cell;
    const Box box = cell->box;
    const OccupiedRegion& region = columns.region;
    const Vec3d home = cell->vacuum ? home_in_vacuum(positions[0].r, positions[count / 2].r,
                                                     positions[count - 1].r)
                                    : region.home;
    Position position = {positions[id].r};
    position.image = image_in_brick(position.r, box, cell->periodic, home);
    positions[id].image = position.image;
    const Vec3d r = position.wrapped(box);
    if (region.is_fitted && !region.holds(r, box)) atomic_add(&control->atoms_outside_region, 1);
    if (largest_component(r) > cell->reach) atomic_add(&control->far_atoms, 1);
    const Vec3<int> at = columns.locate(r, {1 / box.a.x, 1 / box.b.y, 1 / box.c.z});
    keys[id] = (at.x * columns.y + at.y) * columns.cells + at.z;
    ids[id] = id;
    if (id == 0) {
      cell->built_box = box;
      cell->since_built = {};
    }
  }
};

/// The number of sorted values below `value`: std::lower_bound, for device code.
template <class T>
ROIL_HD int lower_bound_index(const T* sorted, int count, T value) {
  int low = 0;
  while (low < count) {
    const int middle = (low + count) / 2;
    if (sorted[middle] < value) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

struct FindCellStarts {
  const std::uint32_t* sorted_keys;
  int atoms;
  int* cell_start;

  ROIL_HD void operator()(int cell) const {
    cell_start[cell] = lower_bound_index<std::uint32_t>(sorted_keys, atoms, cell);
  }
};

struct CountBlocks {
  SearchGrid columns;
  const int* cell_start;
  int* blocks;

  ROIL_HD void operator()(int column) const {
    const int* start = cell_start + column * columns.cells;
    blocks[column] =
        column < columns.count() ? ceil_div(start[columns.cells] - start[0], block_size) : 0;
  }
};

/// Fills the slots of one block. Its atoms arrive sorted by z, and splitting them in halves by z, y
/// and x gives eight compact clusters. In each, the atoms with Lennard-Jones terms go first.
template <class Real>
struct FillBlock {
  struct Scratch {
    Vec3<Real> r[block_size];
    int id[block_size];
    Real key[block_size];
    /// A permutation of the arrays above, double-buffered for sorting.
    int order[2][block_size];
  };

  AtomsView<Real> atoms;
  SearchGridView<Real> grid;
  const Cell<Real>* cell;
  const int* sorted_ids;
  const Position* positions;
  const Velocity* velocities;
  const Real* charges;
  const int* types;

  ROIL_HD void operator()(int block, Scratch& scratch) const {
    fetch(block, scratch);
    sort_segments(scratch, 0, block_size / 2, [&](int atom) { return scratch.r[atom].y; });
    sort_segments(scratch, 1, block_size / 4, [&](int atom) { return scratch.r[atom].x; });
    sort_segments(scratch, 0, cluster_size,
                  [&](int atom) { return Real(!has_lj(scratch.id[atom])); });
    const int* order = scratch.order[1];
    for (int k = Team::lane(); k < block_size; k += Team::size()) {
      store(block * block_size + k, scratch.id[order[k]], scratch.r[order[k]]);
    }
    constexpr int clusters = block_size / cluster_size;
    for (int k = Team::lane(); k < clusters; k += Team::size()) {
      grid.bounds[block * clusters + k] = bounding_box(scratch, order + k * cluster_size);
    }
  }

  ROIL_HD bool has_lj(int id) const { return id != no_atom && types[id] != no_lennard_jones; }

  ROIL_HD void fetch(int block, Scratch& scratch) const {
    const int columns = grid.columns.count();
    const int column = lower_bound_index(grid.block_start, columns + 1, block + 1) - 1;
    int first = 0, end = 0;
    if (column < columns) {
      const int* start = grid.cell_start + column * grid.columns.cells;
      first = start[0] + (block - grid.block_start[column]) * block_size;
      end = start[grid.columns.cells];
    }
    for (int k = Team::lane(); k < block_size; k += Team::size()) {
      const int id = first + k < end ? sorted_ids[first + k] : no_atom;
      scratch.id[k] = id;
      scratch.r[k] = id == no_atom ? Vec3<Real>{far_away, far_away, far_away}
                                   : positions[id].wrapped(cell->box).template as<Real>();
      scratch.order[0][k] = k;
    }
    Team::sync();
  }

  /// Stably sorts each `segment` consecutive entries of `order[from]` into the other buffer. An
  /// entry's rank is the number of smaller keys, which lanes count independently.
  template <class Key>
  ROIL_HD static void sort_segments(Scratch& scratch, int from, int segment, Key key_of) {
    for (int k = Team::lane(); k < block_size; k += Team::size()) {
      scratch.key[k] = key_of(scratch.order[from][k]);
    }
    Team::sync();
    for (int k = Team::lane(); k < block_size; k += Team::size()) {
      const int first = k & ~(segment - 1);
      const Real key = scratch.key[k];
      int rank = first;
      for (int other = first; other < first + segment; ++other) {
        rank += scratch.key[other] < key || (scratch.key[other] == key && other < k);
      }
      scratch.order[1 - from][rank] = scratch.order[from][k];
    }
    Team::sync();
  }

  ROIL_HD void store(int slot, int id, Vec3<Real> r) const {
    const bool is_atom = id != no_atom;
    atoms.id[slot] = id;
    atoms.type[slot] = is_atom ? types[id] : no_lennard_jones;
    atoms.particle[slot] = atoms.built[slot] = {r, is_atom ? charges[id] : 0};
    atoms.force.clear(slot);
    if (!is_atom) return;
    atoms.slot_of[id] = slot;
    atoms.position[slot] = positions[id];
    atoms.velocity[slot] = velocities[id];
  }

  ROIL_HD ClusterBounds<Real> bounding_box(const Scratch& scratch, const int* members) const {
    ClusterBounds<Real> bounds{
        {far_away, far_away, far_away}, {-far_away, -far_away, -far_away}, 0, 0};
    for (int k = 0; k < cluster_size; ++k) {
      if (scratch.id[members[k]] == no_atom) continue;
      const Vec3<Real> r = scratch.r[members[k]];
      ROIL_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        bounds.low[axis] = lesser(bounds.low[axis], r[axis]);
        bounds.high[axis] = greater(bounds.high[axis], r[axis]);
      }
      bounds.lj_atoms += has_lj(scratch.id[members[k]]);
      if (grid.is_alchemical && grid.is_alchemical[scratch.id[members[k]]])
        bounds.alchemical_atoms |= 1U << k;
    }
    return bounds;
  }
};

}  // namespace

template <class Real>
SpatialOrder<Real>::SpatialOrder(Stream& stream, const Species& species, SearchGrid columns)
    : columns_(columns),
      positions_(stream, species.type.size()),
      velocities_(stream, positions_.size()),
      charges_(stream, std::vector<Real>(species.charge.begin(), species.charge.end())),
      types_(stream, species.type),
      is_alchemical_(stream, species.is_alchemical),
      keys_(stream, positions_.size()),
      sorted_keys_(stream, positions_.size()),
      ids_(stream, positions_.size()),
      sorted_ids_(stream, positions_.size()),
      cell_start_(stream, columns.count() * columns.cells + 1),
      block_start_(stream, columns.count() + 1),
      bounds_(stream, columns.slots(static_cast<int>(positions_.size())) / cluster_size) {}

template <class Real>
void SpatialOrder<Real>::collect(Stream& stream, AtomsView<Real> atoms) {
  parallel_for(stream, "collect", atoms.count,
               GatherById<Real>{atoms, positions_.data(), velocities_.data()});
}

template <class Real>
void SpatialOrder<Real>::load(Stream& stream, const std::vector<Position>& positions,
                              const std::vector<Velocity>& velocities) {
  positions_.upload(stream, positions);
  velocities_.upload(stream, velocities);
}

template <class Real>
void SpatialOrder<Real>::sort(Stream& stream, SortAndScan& algorithms, AtomsView<Real> atoms,
                              Control<Real>* control) {
  const int cells = columns_.count() * columns_.cells;
  parallel_for(stream, "wrap", atoms.count,
               WrapAndFindCell<Real>{columns_, control, atoms.count, positions_.data(),
                                     keys_.data(), ids_.data()});
  algorithms.sort_pairs(stream, keys_.data(), ids_.data(), sorted_keys_.data(), sorted_ids_.data(),
                        atoms.count, std::bit_width<unsigned>(cells));
  parallel_for(stream, "find cells", cells + 1,
               FindCellStarts{sorted_keys_.data(), atoms.count, cell_start_.data()});
  parallel_for(stream, "count blocks", columns_.count() + 1,
               CountBlocks{columns_, cell_start_.data(), block_start_.data()});
  algorithms.exclusive_scan(stream, block_start_.data(), block_start_.data(), columns_.count() + 1);
  for_each_team(
      stream, "fill blocks", atoms.slots / block_size,
      FillBlock<Real>{atoms, grid(), &control->cell, sorted_ids_.data(), positions_.data(),
                      velocities_.data(), charges_.data(), types_.data()});
}

template class SpatialOrder<float>;
template class SpatialOrder<double>;

}  // namespace roil::md
