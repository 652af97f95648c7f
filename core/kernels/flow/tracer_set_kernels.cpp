#include "roil/device/loops/atomics.hpp"
#include "roil/device/parallel_for.hpp"
#include "roil/device/ranks/communicator.hpp"
#include "roil/flow/archive_arrays.hpp"
#include "roil/flow/tracer_set.hpp"

namespace roil::flow {
namespace {

using fluid::Grid;
using Tracer = TracerSet::Tracer;
using Leaver = TracerSet::Leaver;

std::vector<Tracer> released(const Description& settings, const Tracers& tracers) {
  std::vector<Tracer> all;
  all.reserve(tracers.positions.size());
  for (const Vec3d point : tracers.positions) {
    all.push_back(
        {point, settings.initial_velocity ? settings.initial_velocity(point, 0) : Vec3d{}});
  }
  return all;
}

/// One on the grid's upper face, or at no finite place, belongs to the last slab.
ROIL_INLINE bool is_in(const fluid::Slab& slab, const Tracer& tracer) {
  const int axis = slab.axis(), end = slab.end + slab.origin[axis];
  const double place = tracer.position[axis];
  const bool is_below = slab.first_global_cell() > 0 && place < slab.first + slab.origin[axis];
  return !is_below && (place < end || end == slab.global.cells[axis]);
}

struct MoveTracer {
  fluid::Slab slab;
  Kinds kinds;
  const Vec3<float>* velocity;
  bool is_open[6];
  /// The share of a tracer's lag that is left after a step, and its mean over the step.
  double left, mean_left;
  Vec3d settling;
  /// The cells that a unit of velocity covers in the step.
  Vec3d reach;
  const Tracer* origins;
  Tracer* tracers;
  Leaver* leavers;
  int* leaver_count;

  /// The nearest cell to one that may lie just outside.
  ROIL_INLINE std::int64_t index_near(Vec3<int> cell) const {
    const Grid& grid = slab.global;
    cell = grid.wrap(cell);
    for (int axis = 0; axis < 3; ++axis) {
      cell[axis] = cell[axis] < 0                   ? 0
                   : cell[axis] >= grid.cells[axis] ? grid.cells[axis] - 1
                                                    : cell[axis];
    }
    return slab.grid.index(slab.to_local(cell));
  }

  ROIL_INLINE static Vec3d floor_of(Vec3d point) {
    return {std::floor(point.x), std::floor(point.y), std::floor(point.z)};
  }

  ROIL_INLINE Vec3d flow_at(Vec3d point) const {
    point -= Grid::centre({});
    const Vec3d corner = floor_of(point), beyond = point - corner;
    Vec3d sum{};
    for (int k = 0; k < 8; ++k) {
      const Vec3<int> step{k & 1, k >> 1 & 1, k >> 2};
      double weight = 1;
      for (int axis = 0; axis < 3; ++axis)
        weight *= step[axis] == 1 ? beyond[axis] : 1 - beyond[axis];
      const std::int64_t index = index_near(corner.as<int>() + step);
      if (kinds(index) < Kinds::solid) sum += velocity[index].as<double>() * weight;
    }
    return sum;
  }

  ROIL_INLINE Vec3d covered(Vec3d speed) const {
    return {speed.x * reach.x, speed.y * reach.y, speed.z * reach.z};
  }

  ROIL_INLINE Tracer after_step(int index) const {
    const Grid& grid = slab.global;
    const Tracer old = tracers[index];
    const Vec3d goal = flow_at(old.position + covered(old.velocity * 0.5)) + settling,
                lag = old.velocity - goal;
    Tracer moved{old.position + covered(goal + lag * mean_left), goal + lag * left};
    for (int axis = 0; axis < grid.dimensions(); ++axis) {
      double& place = moved.position[axis];
      const double length = grid.cells[axis];
      if (place >= 0 && place < length) continue;
      if (grid.periodic[axis]) {
        place -= length * std::floor(place / length);
      } else if (is_open[2 * axis + (place > 0)]) {
        return origins[index];
      } else {
        place = old.position[axis];
        moved.velocity[axis] = 0;
      }
    }
    const bool blocked = kinds(index_near(floor_of(moved.position).as<int>())) >= Kinds::solid;
    return blocked ? Tracer{old.position, {}} : moved;
  }

  ROIL_HD void operator()(int index) const {
    if (!is_in(slab, tracers[index])) return;
    const Tracer moved = tracers[index] = after_step(index);
    if (!is_in(slab, moved)) leavers[atomic_add(leaver_count, 1)] = {index, moved};
  }
};

struct Arrive {
  const Leaver* leavers;
  Tracer* tracers;

  ROIL_HD void operator()(int k) const { tracers[leavers[k].index] = leavers[k].tracer; }
};

}  // namespace

TracerSet::TracerSet(Stream& stream, const Description& description, const fluid::Slab& slab,
                     const Tracers& tracers, Kinds kinds, std::array<bool, 6> is_open)
    : stream_(stream),
      slab_(slab),
      tracers_(tracers),
      kinds_(kinds),
      is_open_(is_open),
      origins_(stream, released(description, tracers)),
      state_(stream, released(description, tracers)),
      leavers_(stream, slab.is_global() ? 0 : state_.size()),
      leaver_count_(stream, 1) {}

std::size_t TracerSet::device_bytes(const Description& description, int ranks) {
  std::size_t count = 0;
  for (const Tracers& set : description.tracers) count += set.positions.size();
  return count * (2 * sizeof(Tracer) + (ranks > 1) * sizeof(Leaver));
}

void TracerSet::step(const Vec3<float>* velocity, double time, Vec3d edges) {
  const double steps = tracers_.response_time / time, left = steps > 0 ? std::exp(-1 / steps) : 0;
  MoveTracer move{.slab = slab_,
                  .kinds = kinds_,
                  .velocity = velocity,
                  .left = left,
                  .mean_left = steps * (1 - left),
                  .settling = tracers_.gravity * tracers_.response_time,
                  .reach = {time / edges.x, time / edges.y, time / edges.z},
                  .origins = origins_.data(),
                  .tracers = state_.data(),
                  .leavers = leavers_.data(),
                  .leaver_count = leaver_count_.data()};
  for (int face = 0; face < 6; ++face) move.is_open[face] = is_open_[face];
  parallel_for(stream_, "move tracers", static_cast<int>(state_.size()), move);
  if (!slab_.is_global()) hand_over();
}

void TracerSet::hand_over() {
  std::vector<Leaver> all(leaver_count_.download(stream_).front());
  leaver_count_.clear(stream_);
  stream_.copy(all.data(), leavers_.data(), all.size() * sizeof(Leaver));
  stream_.synchronize();
  all = stream_.device().ranks().all_gather_uneven(std::move(all));
  leavers_.upload(stream_, all);
  parallel_for(stream_, "take tracers", static_cast<int>(all.size()),
               Arrive{leavers_.data(), state_.data()});
}

std::vector<Tracer> TracerSet::read() {
  std::vector<Tracer> all = state_.download(stream_);
  for (Tracer& tracer : all) {
    if (!is_in(slab_, tracer)) tracer = {};
  }
  return stream_.device().ranks().merged(std::move(all));
}

void TracerSet::save(Archive& archive, const std::string& name) { pack(read(), archive, name); }

void TracerSet::restore(const Archive& archive, const std::string& name) {
  state_.upload(stream_, unpack<Tracer>(archive, name, state_.size()));
}

}  // namespace roil::flow
