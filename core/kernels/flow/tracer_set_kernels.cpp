#include "roil/device/loops/atomics.hpp"
#include "roil/device/parallel_for.hpp"
#include "roil/device/ranks/communicator.hpp"
#include "roil/flow/archive_arrays.hpp"
#include "roil/flow/tracer_set.hpp"

namespace roil::flow {
namespace {

using fluid::Grid;
using Tracer = TracerSet::Tracer;
using Migrant = TracerSet::Migrant;

std::vector<Tracer> released_tracers(const Description& description, const Tracers& tracers) {
  std::vector<Tracer> all;
  all.reserve(tracers.positions.size());
  for (const Vec3d point : tracers.positions) {
    all.push_back(
        {point, description.initial_velocity ? description.initial_velocity(point, 0) : Vec3d{}});
  }
  return all;
}

/// A tracer on the grid's upper face, or at no finite position, belongs to the last slab.
ROIL_INLINE bool is_in_slab(const fluid::Slab& slab, const Tracer& tracer) {
  const int axis = slab.axis(), end = slab.end + slab.origin[axis];
  const double coordinate = tracer.position[axis];
  const bool is_below = slab.first_global_cell() > 0 && coordinate < slab.first + slab.origin[axis];
  return !is_below && (coordinate < end || end == slab.global.cells[axis]);
}

/// Integrates dv/dt = (u - v) / τ + g exactly over a step, with the fluid's velocity u taken at the
/// midpoint.
template <class Medium>
struct MoveTracer {
  fluid::Slab slab;
  Medium medium;
  bool is_open[6];
  /// exp(-t / τ) at the step's end, and its mean over the step.
  double decay, mean_decay;
  /// τ g.
  Vec3d settling;
  /// The cells that a unit velocity covers in the step.
  Vec3d cells_per_velocity;
  const Tracer* origins;
  Tracer* tracers;
  Migrant* migrants;
  int* migrant_count;

  ROIL_INLINE Vec3d displacement(Vec3d speed) const {
    return {speed.x * cells_per_velocity.x, speed.y * cells_per_velocity.y,
            speed.z * cells_per_velocity.z};
  }

  ROIL_INLINE Tracer after_step(int index) const {
    const Grid& grid = slab.global;
    const Tracer old = tracers[index];
    const Vec3d terminal =
                    medium.velocity_at(old.position + displacement(old.velocity * 0.5)) + settling,
                lag = old.velocity - terminal;
    Tracer moved{old.position + displacement(terminal + lag * mean_decay), terminal + lag * decay};
    for (int axis = 0; axis < grid.dimensions(); ++axis) {
      double& coordinate = moved.position[axis];
      const double length = grid.cells[axis];
      if (coordinate >= 0 && coordinate < length) continue;
      if (grid.periodic[axis]) {
        coordinate -= length * std::floor(coordinate / length);
      } else if (is_open[2 * axis + (coordinate > 0)]) {
        return origins[index];
      } else {
        coordinate = old.position[axis];
        moved.velocity[axis] = 0;
      }
    }
    return medium.is_solid(moved.position) ? Tracer{old.position, {}} : moved;
  }

  ROIL_HD void operator()(int index) const {
    if (!is_in_slab(slab, tracers[index])) return;
    const Tracer moved = tracers[index] = after_step(index);
    if (!is_in_slab(slab, moved)) migrants[atomic_add(migrant_count, 1)] = {index, moved};
  }
};

struct ReceiveMigrant {
  const Migrant* migrants;
  Tracer* tracers;

  ROIL_HD void operator()(int k) const { tracers[migrants[k].index] = migrants[k].tracer; }
};

}  // namespace

TracerSet::TracerSet(Stream& stream, const Description& description, const fluid::Slab& slab,
                     const Tracers& tracers, CellTypes cell_types, std::array<bool, 6> is_open)
    : stream_(stream),
      slab_(slab),
      tracers_(tracers),
      cell_types_(cell_types),
      is_open_(is_open),
      origins_(stream, released_tracers(description, tracers)),
      state_(stream, released_tracers(description, tracers)),
      migrants_(stream, slab.is_global() ? 0 : state_.size()),
      migrant_count_(stream, 1) {}

std::size_t TracerSet::device_bytes(const Description& description, int ranks) {
  std::size_t count = 0;
  for (const Tracers& set : description.tracers) count += set.positions.size();
  return count * (2 * sizeof(Tracer) + (ranks > 1) * sizeof(Migrant));
}

template <class Medium>
void TracerSet::move(const Medium& medium, double time, Vec3d edges) {
  const double steps = tracers_.response_time / time, decay = steps > 0 ? std::exp(-1 / steps) : 0;
  MoveTracer<Medium> mover{.slab = slab_,
                           .medium = medium,
                           .decay = decay,
                           .mean_decay = steps * (1 - decay),
                           .settling = tracers_.gravity * tracers_.response_time,
                           .cells_per_velocity = {time / edges.x, time / edges.y, time / edges.z},
                           .origins = origins_.data(),
                           .tracers = state_.data(),
                           .migrants = migrants_.data(),
                           .migrant_count = migrant_count_.data()};
  for (int face = 0; face < 6; ++face) mover.is_open[face] = is_open_[face];
  parallel_for(stream_, "move tracers", static_cast<int>(state_.size()), mover);
  if (!slab_.is_global()) migrate();
}

void TracerSet::step(const Vec3<float>* velocity, double time, Vec3d edges) {
  move(SlabMedium{slab_, cell_types_, velocity}, time, edges);
}

void TracerSet::step(const RefinedMedium& medium, double time) { move(medium, time, {1, 1, 1}); }

void TracerSet::migrate() {
  std::vector<Migrant> all(migrant_count_.download(stream_).front());
  migrant_count_.clear(stream_);
  stream_.copy(all.data(), migrants_.data(), all.size() * sizeof(Migrant));
  stream_.synchronize();
  all = stream_.device().ranks().all_gather_uneven(std::move(all));
  migrants_.upload(stream_, all);
  parallel_for(stream_, "receive tracers", static_cast<int>(all.size()),
               ReceiveMigrant{migrants_.data(), state_.data()});
}

std::vector<Tracer> TracerSet::read() {
  std::vector<Tracer> all = state_.download(stream_);
  for (Tracer& tracer : all) {
    if (!is_in_slab(slab_, tracer)) tracer = {};
  }
  return stream_.device().ranks().merged(std::move(all));
}

void TracerSet::save(Archive& archive, const std::string& name) {
  save_array(read(), archive, name);
}

void TracerSet::restore(const Archive& archive, const std::string& name) {
  state_.upload(stream_, restore_array<Tracer>(archive, name, state_.size()));
}

}  // namespace roil::flow
