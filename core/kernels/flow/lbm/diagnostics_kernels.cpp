#include <algorithm>

#include "roil/device/loops/parallel_sum.hpp"
#include "roil/device/parallel_for.hpp"
#include "roil/device/rounding.hpp"
#include "roil/flow/archive_arrays.hpp"
#include "roil/flow/lbm/diagnostics.hpp"
#include "roil/flow/lbm/loads.hpp"

namespace roil::lbm {
namespace {

/// A derivative looks this many cells each way.
constexpr int halo = fluid::Slab::ghost_layers;
constexpr int most_values_at_once = 1 << 18;

std::int64_t layer_cells(const Grid& grid) { return std::int64_t{grid.cells.x} * grid.cells.y; }
int halo_layers(const Grid& grid) { return grid.flat ? 0 : halo; }
int stretch_layers(const Grid& grid) {
  const auto cells = std::clamp<std::int64_t>(grid.size() / 16, most_values_at_once, 4 << 20);
  return static_cast<int>(std::clamp<std::int64_t>(cells / layer_cells(grid), 1, grid.cells.z));
}
std::int64_t stretch_cells(const Grid& grid) {
  return (stretch_layers(grid) + 2 * halo_layers(grid)) * layer_cells(grid);
}

/// The values of a cell, given `state_at(axis, distance)`. Differences use fluid cells only, and
/// are of second order wherever there are three in a row.
template <class StateAt>
ROIL_INLINE CellValues values_at(const Grid& grid, Kinds kinds, const Survey::Mean* means,
                                 Vec3<int> cell, StateAt state_at) {
  const std::int64_t index = grid.index(cell);
  if (kinds(index) >= Kinds::solid) return {};
  const CellState own = state_at(0, 0);
  CellValues values{own.velocity, own.pressure};
  if (means) {
    values.mean_velocity = means[index].velocity.as<double>();
    values.mean_pressure = means[index].pressure;
  }
  ROIL_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.cells[axis] == 1) continue;
    const auto is_fluid = [&](int distance) {
      Vec3<int> other = cell;
      other[axis] += distance;
      other = grid.wrap(other);
      return grid.contains(other) && kinds(grid.index(other)) < Kinds::solid;
    };
    const auto gain = [&](int distance) {
      return state_at(axis, distance).velocity - own.velocity;
    };
    const bool ahead = is_fluid(1), behind = is_fluid(-1);
    const int side = ahead ? 1 : -1;
    if (ahead && behind) {
      values.gradient[axis] = (gain(1) - gain(-1)) * 0.5;
    } else if (ahead || behind) {
      values.gradient[axis] =
          (is_fluid(2 * side) ? gain(side) * 2.0 - gain(2 * side) * 0.5 : gain(side)) * side;
    }
  }
  return values;
}

/// Some layers, with the states of their halo on either side.
struct Stretch {
  Grid grid;
  Kinds kinds;
  Survey::Mean* means;
  const CellState* states;
  int first_layer, layers;
  /// Those of its cells that are no ghosts.
  std::int64_t first;
  int size;

  ROIL_INLINE const CellState& state(int k) const {
    return states[first + k - grid.index({0, 0, first_layer})];
  }

  ROIL_INLINE CellValues operator()(Vec3<int> cell) const {
    return values_at(grid, kinds, means, cell, [&](int axis, int distance) {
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
  Stretch stretch;
  AtomicArgMax* fastest;

  ROIL_HD void operator()(int k, VolumeSums& sums) const {
    const std::int64_t index = stretch.first + k;
    if (stretch.kinds(index) >= Kinds::solid) return;
    const CellValues values = stretch(stretch.grid.cell(index));
    sums.cells += 1;
    sums.speed_squared += norm_squared(values.velocity);
    sums.strain_squared += values.strain_squared();
    sums.vorticity_squared += norm_squared(values.vorticity());
    sums.pressure += values.pressure;
    fastest->offer(static_cast<float>(norm(values.velocity)), 0);
  }
};

/// The momentum that the links of one body pass to it.
struct SumLoad {
  Grid grid;
  Vec3<int> origin;
  const Link* links;
  const double* exchanges;
  int owner;
  Vec3d centre;

  ROIL_HD void operator()(int index, Totals::Load& sums) const {
    const Link& link = links[index];
    if (link.owner != owner) return;
    const Vec3d force = step_of(link.step).as<double>() * exchanges[index];
    const Vec3d arm = lever_arm(grid, centre, Grid::centre(link.cell.as<int>() + origin));
    sums.force += force;
    sums.torque += cross(arm, force);
  }
};

struct FindChange {
  Stretch stretch;
  /// The second may be null.
  Vec3<float>*earlier, *earlier_rest;
  /// The change, and then the speed.
  AtomicArgMax* largest;

  ROIL_HD void operator()(int k) const {
    const std::int64_t index = stretch.first + k;
    const Vec3d velocity = stretch.state(k).velocity;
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

struct AddToMeans {
  Stretch stretch;
  float share;

  ROIL_HD void operator()(int k) const {
    Survey::Mean& mean = stretch.means[stretch.first + k];
    mean.velocity += (stretch.state(k).velocity.as<float>() - mean.velocity) * share;
    mean.pressure += (static_cast<float>(stretch.state(k).pressure) - mean.pressure) * share;
  }
};

struct ReadRegion {
  Stretch stretch;
  fluid::Region region;
  std::int64_t first;
  CellValues* values;

  ROIL_HD void operator()(int k) const { values[k] = stretch(region.cell(first + k)); }
};

/// Each cell of the list has the states of its three lines.
struct ReadList {
  static constexpr int line = 2 * halo + 1, stencil = 3 * line;

  Grid grid;
  Kinds kinds;
  const Survey::Mean* means;
  const std::int64_t* list;
  const CellState* states;
  CellValues* values;

  ROIL_HD void operator()(int k) const {
    const int own = k * stencil + halo;
    values[k] = values_at(grid, kinds, means, grid.cell(list[own]), [&](int axis, int distance) {
      return states[own + axis * line + distance];
    });
  }
};

}  // namespace

Survey::Survey(Stream& stream, const fluid::Slab& slab, const Settings& settings, Flow& flow,
               int value_bytes)
    : stream_(stream),
      ranks_(stream.device().ranks()),
      slab_(slab),
      settings_(settings),
      flow_(flow),
      states_(stream, stretch_cells(slab.grid)),
      exchanges_(stream, settings.bodies.empty() ? 0 : flow.links().size()),
      last_loads_(stream, settings.bodies.size()),
      next_loads_(stream, settings.bodies.size()),
      means_(stream, settings.keeps_means ? slab.grid.size() : 0),
      earlier_(stream, settings.watches_change ? slab.grid.size() : 0),
      earlier_rest_(stream, value_bytes == sizeof(double) ? earlier_.size() : 0) {}

std::size_t Survey::bytes(const Settings& settings, const Grid& grid, int value_bytes) {
  return sizeof(CellState) * stretch_cells(grid) +
         grid.size() * bytes_per_cell(settings, value_bytes);
}

std::size_t Survey::bytes_per_cell(const Settings& settings, int value_bytes) {
  return settings.keeps_means * sizeof(Mean) +
         settings.watches_change * sizeof(Vec3<float>) * (value_bytes == sizeof(double) ? 2 : 1);
}

template <class Work>
void Survey::each_stretch(Instant now, int first, int last, Work work) {
  const Grid& grid = slab_.grid;
  const std::int64_t layer = layer_cells(grid), margin = halo_layers(grid) * layer;
  for (int z = first; z <= last; z += stretch_layers(grid)) {
    const int layers = std::min(stretch_layers(grid), last + 1 - z);
    flow_.read(now, {z * layer - margin, layers * layer + 2 * margin}, states_.data());
    work(Stretch{grid, flow_.kinds(), settings_.keeps_means ? means_.data() : nullptr,
                 states_.data() + margin, z, layers, grid.flat ? slab_.first_cell() : z * layer,
                 static_cast<int>(grid.flat ? slab_.owned_cells() : layers * layer)});
  }
}

template <class Work>
void Survey::each_own_stretch(Instant now, Work work) {
  const bool flat = slab_.grid.flat;
  each_stretch(now, flat ? 0 : slab_.first, flat ? 0 : slab_.end - 1, work);
}

Totals Survey::totals(Instant now) {
  const Buffer<VolumeSums> total(stream_, 1);
  const Buffer<AtomicArgMax> fastest(stream_, 1);
  each_own_stretch(now, [&](const Stretch& stretch) {
    parallel_sum(stream_, "sum volume", stretch.size, total.data(),
                 SumVolume{stretch, fastest.data()});
  });
  sum_loads(now, next_loads_);
  std::vector<Totals::Load> loads = ranks_.sum(last_loads_.download(stream_));
  std::ranges::transform(loads, ranks_.sum(next_loads_.download(stream_)), loads.begin(),
                         [](const Totals::Load& a, const Totals::Load& b) {
                           return Totals::Load{(a.force + b.force) / 2, (a.torque + b.torque) / 2};
                         });
  const VolumeSums sums = ranks_.sum(total.download(stream_)).front();
  return {.kinetic_energy = sums.speed_squared / (2 * sums.cells),
          .dissipation = settings_.viscosity * sums.strain_squared / sums.cells,
          .enstrophy = sums.vorticity_squared / (2 * sums.cells),
          .mass = sums.cells + 3 * sums.pressure,
          .max_speed = ranks_.max(fastest.download(stream_).front().value()),
          .loads = loads};
}

void Survey::sum_loads(Instant now, Buffer<Totals::Load>& loads) {
  if (settings_.bodies.empty()) return;
  const std::span<const Link> links = flow_.links();
  loads.clear(stream_);
  flow_.exchange(now, exchanges_.data());
  for (int body = 0; body < static_cast<int>(loads.size()); ++body) {
    parallel_sum(stream_, "sum load", static_cast<int>(links.size()), loads.data() + body,
                 SumLoad{slab_.global, slab_.origin, links.data(), exchanges_.data(),
                         Link::first_body + body, settings_.bodies[body].centre});
  }
}

Change Survey::change(Instant now) {
  const Buffer<AtomicArgMax> largest(stream_, 2);
  Vec3<float>* rest = earlier_rest_.size() > 0 ? earlier_rest_.data() : nullptr;
  each_own_stretch(now, [&](const Stretch& stretch) {
    parallel_for(stream_, "find change", stretch.size,
                 FindChange{stretch, earlier_.data(), rest, largest.data()});
  });
  const std::vector<AtomicArgMax> found = largest.download(stream_);
  return {ranks_.max(found[0].value()), ranks_.max(found[1].value())};
}

void Survey::add_to_means(Instant now) {
  const float share = 1 / static_cast<float>(++samples_);
  each_own_stretch(now, [&](const Stretch& stretch) {
    parallel_for(stream_, "add to means", stretch.size, AddToMeans{stretch, share});
  });
}

void Survey::clear_means() {
  means_.clear(stream_);
  samples_ = 0;
}

std::vector<CellValues> Survey::read(Instant now, const fluid::Region& region) {
  std::vector<CellValues> values(region.size());
  if (values.empty()) return values;
  const Buffer<CellValues> piece(stream_,
                                 std::min<std::size_t>(values.size(), most_values_at_once));
  const std::int64_t per_layer = std::int64_t{region.count.x} * region.count.y;
  std::int64_t done = 0;
  each_stretch(now, region.first.z, region.cell(region.size() - 1).z, [&](const Stretch& stretch) {
    const std::int64_t end =
        per_layer *
        ceil_div(stretch.first_layer + stretch.layers - region.first.z, region.stride.z);
    while (done < end) {
      const auto count = static_cast<int>(std::min<std::int64_t>(end - done, most_values_at_once));
      parallel_for(stream_, "read region", count, ReadRegion{stretch, region, done, piece.data()});
      stream_.copy(values.data() + done, piece.data(), count * sizeof(CellValues));
      done += count;
    }
  });
  stream_.synchronize();
  return values;
}

std::vector<CellValues> Survey::read(Instant now, const std::vector<Vec3<int>>& cells) {
  const Grid& grid = slab_.grid;
  constexpr std::size_t at_once = most_values_at_once / 4;
  std::vector<CellValues> values(cells.size());
  for (std::size_t done = 0; done < cells.size(); done += at_once) {
    const auto count = static_cast<int>(std::min(cells.size() - done, at_once));
    std::vector<std::int64_t> indices;
    for (int k = 0; k < count * ReadList::stencil; ++k) {
      Vec3<int> other = cells[done + k / ReadList::stencil];
      other[k / ReadList::line % 3] += k % ReadList::line - halo;
      other = grid.wrap(other);
      indices.push_back(grid.contains(other) ? grid.index(other) : 0);
    }
    const Buffer<std::int64_t> list(stream_, indices);
    const Buffer<CellState> states(stream_, list.size());
    const Buffer<CellValues> piece(stream_, count);
    flow_.read(now, {0, static_cast<std::int64_t>(list.size()), list.data()}, states.data());
    parallel_for(stream_, "read cells", count,
                 ReadList{grid, flow_.kinds(), settings_.keeps_means ? means_.data() : nullptr,
                          list.data(), states.data(), piece.data()});
    stream_.copy(values.data() + done, piece.data(), count * sizeof(CellValues));
  }
  stream_.synchronize();
  return values;
}

void Survey::save(Archive& archive) {
  archive.put("lbm/samples", Archive::Integers{samples_});
  flow::pack(ranks_.sum(last_loads_.download(stream_)), archive, "lbm/loads");
  flow::pack_cells(stream_, slab_, means_, archive, "lbm/means");
  flow::pack_cells(stream_, slab_, earlier_, archive, "lbm/earlier");
  flow::pack_cells(stream_, slab_, earlier_rest_, archive, "lbm/earlier_rest");
}

/// A deck may have come to ask for any of the arrays since the state was saved.
void Survey::restore(const Archive& archive) {
  if (ranks_.is_root())
    last_loads_.upload(stream_,
                       flow::unpack<Totals::Load>(archive, "lbm/loads", last_loads_.size()));
  if (archive.contains("lbm/means")) {
    samples_ = archive.get<Archive::Integers>("lbm/samples", 1).front();
    flow::unpack_cells(stream_, slab_, means_, archive, "lbm/means");
  }
  if (archive.contains("lbm/earlier"))
    flow::unpack_cells(stream_, slab_, earlier_, archive, "lbm/earlier");
  if (archive.contains("lbm/earlier_rest"))
    flow::unpack_cells(stream_, slab_, earlier_rest_, archive, "lbm/earlier_rest");
}

}  // namespace roil::lbm
