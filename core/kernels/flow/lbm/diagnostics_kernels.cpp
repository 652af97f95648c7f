#include <algorithm>

#include "roil/device/loops/parallel_sum.hpp"
#include "roil/device/parallel_for.hpp"
#include "roil/device/rounding.hpp"
#include "roil/flow/archive_arrays.hpp"
#include "roil/flow/lbm/diagnostics.hpp"

namespace roil::lbm {
namespace {

constexpr int max_cells_at_once = 1 << 18;

std::int64_t layer_cells(const Grid& grid) { return std::int64_t{grid.cells.x} * grid.cells.y; }
int margin_layers(const Grid& grid) { return grid.flat ? 0 : gradient_reach; }
int chunk_layers(const Grid& grid) {
  const auto cells = std::clamp<std::int64_t>(grid.size() / 16, max_cells_at_once, 4 << 20);
  return static_cast<int>(std::clamp<std::int64_t>(cells / layer_cells(grid), 1, grid.cells.z));
}
std::int64_t chunk_cells(const Grid& grid) {
  return (chunk_layers(grid) + 2 * margin_layers(grid)) * layer_cells(grid);
}

/// Consecutive layers along z. `states` holds theirs, and those of `margin_layers` on either side.
struct Chunk {
  Grid grid;
  CellTypes cell_types;
  CellMean* means;
  const CellState* states;
  int first_layer, layers;
  /// The range of the chunk's cells that are no ghosts.
  std::int64_t first;
  int size;

  ROIL_INLINE const CellState& state(int k) const {
    return states[first + k - grid.index({0, 0, first_layer})];
  }

  ROIL_INLINE CellValues operator()(Vec3<int> cell) const {
    return values_at(grid, cell_types, means, cell, [&](int axis, int distance) {
      Vec3<int> other = cell;
      other[axis] += distance;
      const Vec3<int> within = grid.wrap(other);
      return states[grid.index({within.x, within.y, other.z - first_layer})];
    });
  }
};

struct VolumeSums {
  double cells, speed_squared, strain_squared, vorticity_squared, pressure;
};

struct SumVolume {
  Chunk chunk;
  AtomicArgMax* fastest;

  ROIL_HD void operator()(int k, VolumeSums& sums) const {
    const std::int64_t index = chunk.first + k;
    if (chunk.cell_types.is_solid(index)) return;
    const CellValues values = chunk(chunk.grid.cell(index));
    sums.cells += 1;
    sums.speed_squared += norm_squared(values.velocity);
    sums.strain_squared += values.strain_squared();
    sums.vorticity_squared += norm_squared(values.vorticity());
    sums.pressure += values.pressure;
    fastest->offer(static_cast<float>(norm(values.velocity)), 0);
  }
};

struct FindChange {
  Chunk chunk;
  /// `earlier_rest` may be null.
  Vec3<float>*earlier, *earlier_rest;
  /// Two elements: for the change, and for the speed.
  AtomicArgMax* largest;

  ROIL_HD void operator()(int k) const {
    const std::int64_t index = chunk.first + k;
    const Vec3d velocity = chunk.state(k).velocity;
    Vec3d change = velocity - earlier[index].as<double>();
    earlier[index] = velocity.as<float>();
    if (earlier_rest) {
      change -= earlier_rest[index].as<double>();
      earlier_rest[index] = (velocity - earlier[index].as<double>()).as<float>();
    }
    largest[0].offer(static_cast<float>(norm(change)), 0);
    largest[1].offer(static_cast<float>(norm(velocity)), 0);
  }
};

/// Updates running means: mean += (value - mean) weight.
struct AddToMeans {
  Chunk chunk;
  float weight;

  ROIL_HD void operator()(int k) const {
    CellMean& mean = chunk.means[chunk.first + k];
    mean.velocity += (chunk.state(k).velocity.as<float>() - mean.velocity) * weight;
    mean.pressure += (static_cast<float>(chunk.state(k).pressure) - mean.pressure) * weight;
  }
};

struct ReadRegion {
  Chunk chunk;
  fluid::Region region;
  std::int64_t first;
  CellValues* values;

  ROIL_HD void operator()(int k) const { values[k] = chunk(region.cell(first + k)); }
};

/// `states` holds three lines through each cell of the list, one along each axis. `list` has their
/// indices.
struct ReadList {
  static constexpr int line = 2 * gradient_reach + 1, points = 3 * line;

  Grid grid;
  CellTypes cell_types;
  const CellMean* means;
  const std::int64_t* list;
  const CellState* states;
  CellValues* values;

  ROIL_HD void operator()(int k) const {
    const int centre = k * points + gradient_reach;
    values[k] =
        values_at(grid, cell_types, means, grid.cell(list[centre]),
                  [&](int axis, int distance) { return states[centre + axis * line + distance]; });
  }
};

}  // namespace

Diagnostics::Diagnostics(Stream& stream, const fluid::Slab& slab, const Settings& settings,
                         FlowField& field, CellTypes cell_types, int value_bytes)
    : stream_(stream),
      ranks_(stream.device().ranks()),
      slab_(slab),
      settings_(settings),
      field_(field),
      cell_types_(cell_types),
      states_(stream, chunk_cells(slab.grid)),
      means_(stream, settings.keeps_means ? slab.grid.size() : 0),
      earlier_(stream, settings.tracks_change ? slab.grid.size() : 0),
      earlier_rest_(stream, value_bytes == sizeof(double) ? earlier_.size() : 0) {}

std::size_t Diagnostics::device_bytes(const Settings& settings, const Grid& grid, int value_bytes) {
  return sizeof(CellState) * chunk_cells(grid) +
         grid.size() * state_bytes_per_cell(settings, value_bytes);
}

std::size_t Diagnostics::state_bytes_per_cell(const Settings& settings, int value_bytes) {
  return settings.keeps_means * sizeof(CellMean) +
         settings.tracks_change * sizeof(Vec3<float>) * (value_bytes == sizeof(double) ? 2 : 1);
}

template <class Work>
void Diagnostics::each_chunk(StepState now, int first, int last, Work work) {
  const Grid& grid = slab_.grid;
  const std::int64_t layer = layer_cells(grid), margin = margin_layers(grid) * layer;
  for (int z = first; z <= last; z += chunk_layers(grid)) {
    const int layers = std::min(chunk_layers(grid), last + 1 - z);
    field_.read(now, {z * layer - margin, layers * layer + 2 * margin}, states_.data());
    work(Chunk{grid, cell_types_, settings_.keeps_means ? means_.data() : nullptr,
               states_.data() + margin, z, layers, grid.flat ? slab_.first_cell() : z * layer,
               static_cast<int>(grid.flat ? slab_.owned_cells() : layers * layer)});
  }
}

template <class Work>
void Diagnostics::each_owned_chunk(StepState now, Work work) {
  const bool flat = slab_.grid.flat;
  each_chunk(now, flat ? 0 : slab_.first, flat ? 0 : slab_.end - 1, work);
}

Totals Diagnostics::totals(StepState now) {
  const Buffer<VolumeSums> total(stream_, 1);
  const Buffer<AtomicArgMax> fastest(stream_, 1);
  each_owned_chunk(now, [&](const Chunk& chunk) {
    parallel_sum(stream_, "sum volume", chunk.size, total.data(), SumVolume{chunk, fastest.data()});
  });
  const VolumeSums sums = ranks_.sum(total.download(stream_)).front();
  return {.kinetic_energy = sums.speed_squared / (2 * sums.cells),
          .dissipation = settings_.viscosity * sums.strain_squared / sums.cells,
          .enstrophy = sums.vorticity_squared / (2 * sums.cells),
          .mass = sums.cells + 3 * sums.pressure,
          .max_speed = ranks_.max(fastest.download(stream_).front().value()),
          .volume = sums.cells};
}

flow::Change Diagnostics::change(StepState now) {
  const Buffer<AtomicArgMax> largest(stream_, 2);
  Vec3<float>* rest = earlier_rest_.size() > 0 ? earlier_rest_.data() : nullptr;
  each_owned_chunk(now, [&](const Chunk& chunk) {
    parallel_for(stream_, "find change", chunk.size,
                 FindChange{chunk, earlier_.data(), rest, largest.data()});
  });
  const std::vector<AtomicArgMax> found = largest.download(stream_);
  return {ranks_.max(found[0].value()), ranks_.max(found[1].value())};
}

void Diagnostics::add_to_means(StepState now) {
  const float weight = 1 / static_cast<float>(++samples_);
  each_owned_chunk(now, [&](const Chunk& chunk) {
    parallel_for(stream_, "add to means", chunk.size, AddToMeans{chunk, weight});
  });
}

void Diagnostics::clear_means() {
  means_.clear(stream_);
  samples_ = 0;
}

std::vector<CellValues> Diagnostics::read(StepState now, const fluid::Region& region) {
  std::vector<CellValues> values(region.size());
  if (values.empty()) return values;
  const Buffer<CellValues> piece(stream_, std::min<std::size_t>(values.size(), max_cells_at_once));
  const std::int64_t per_layer = std::int64_t{region.count.x} * region.count.y;
  std::int64_t done = 0;
  each_chunk(now, region.first.z, region.cell(region.size() - 1).z, [&](const Chunk& chunk) {
    const std::int64_t end =
        per_layer * ceil_div(chunk.first_layer + chunk.layers - region.first.z, region.stride.z);
    while (done < end) {
      const auto count = static_cast<int>(std::min<std::int64_t>(end - done, max_cells_at_once));
      parallel_for(stream_, "read region", count, ReadRegion{chunk, region, done, piece.data()});
      stream_.copy(values.data() + done, piece.data(), count * sizeof(CellValues));
      done += count;
    }
  });
  stream_.synchronize();
  return values;
}

std::vector<CellValues> Diagnostics::read(StepState now, const std::vector<Vec3<int>>& cells) {
  const Grid& grid = slab_.grid;
  constexpr std::size_t at_once = max_cells_at_once / 4;
  std::vector<CellValues> values(cells.size());
  for (std::size_t done = 0; done < cells.size(); done += at_once) {
    const auto count = static_cast<int>(std::min(cells.size() - done, at_once));
    std::vector<std::int64_t> indices;
    for (int k = 0; k < count * ReadList::points; ++k) {
      Vec3<int> other = cells[done + k / ReadList::points];
      other[k / ReadList::line % 3] += k % ReadList::line - gradient_reach;
      other = grid.wrap(other);
      indices.push_back(grid.contains(other) ? grid.index(other) : 0);
    }
    const Buffer<std::int64_t> list(stream_, indices);
    const Buffer<CellState> states(stream_, list.size());
    const Buffer<CellValues> piece(stream_, count);
    field_.read(now, {0, static_cast<std::int64_t>(list.size()), list.data()}, states.data());
    parallel_for(stream_, "read cells", count,
                 ReadList{grid, cell_types_, settings_.keeps_means ? means_.data() : nullptr,
                          list.data(), states.data(), piece.data()});
    stream_.copy(values.data() + done, piece.data(), count * sizeof(CellValues));
  }
  stream_.synchronize();
  return values;
}

void Diagnostics::save(Archive& archive, const std::string& prefix) {
  archive.put(prefix + "samples", Archive::Integers{samples_});
  flow::save_cells(stream_, slab_, means_, archive, prefix + "means");
  flow::save_cells(stream_, slab_, earlier_, archive, prefix + "earlier");
  flow::save_cells(stream_, slab_, earlier_rest_, archive, prefix + "earlier_rest");
}

/// The deck may have started to ask for any of these arrays since the state was saved.
void Diagnostics::restore(const Archive& archive, const std::string& prefix) {
  if (archive.contains(prefix + "means")) {
    samples_ = archive.get<Archive::Integers>(prefix + "samples", 1).front();
    flow::restore_cells(stream_, slab_, means_, archive, prefix + "means");
  }
  if (archive.contains(prefix + "earlier"))
    flow::restore_cells(stream_, slab_, earlier_, archive, prefix + "earlier");
  if (archive.contains(prefix + "earlier_rest"))
    flow::restore_cells(stream_, slab_, earlier_rest_, archive, prefix + "earlier_rest");
}

}  // namespace roil::lbm
