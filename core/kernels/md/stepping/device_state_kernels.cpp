#include <algorithm>
#include <cstddef>
#include <utility>

#include "roil/device/parallel_for.hpp"
#include "roil/md/stepping/coordinate_range.hpp"
#include "roil/md/stepping/device_state.hpp"

namespace roil::md {
namespace {

constexpr int box_vectors = 3;

struct Tick {
  Clock* clock;
  int steps;

  ROIL_HD void operator()(int /*index*/) const { clock->tick(steps); }
};

template <class Real>
struct GatherFrame {
  AtomsView<Real> atoms;
  const Cell<Real>* cell;
  Vec3d* vectors;
  bool velocities;

  ROIL_HD void operator()(int id) const {
    if (id == 0) vectors[0] = cell->box.a, vectors[1] = cell->box.b, vectors[2] = cell->box.c;
    const int slot = atoms.slot_of[id];
    vectors[box_vectors + id] = atoms.position[slot].r;
    if (velocities) vectors[box_vectors + atoms.count + id] = atoms.velocity[slot].v;
  }
};

template <class Real>
struct GatherForces {
  AtomsView<Real> atoms;
  Vec3d* forces;

  ROIL_HD void operator()(int id) const {
    const int slot = atoms.slot_of[id];
    forces[id] = atoms.velocity[slot].inverse_mass > 0 ? atoms.force.total(slot) : Vec3d{};
  }
};

template <class Real>
struct GatherPerAtom {
  AtomsView<Real> atoms;
  const EnergyAndVirial* by_slot;
  EnergyAndVirial* by_id;
  bool moving;

  ROIL_HD void operator()(int id) const {
    EnergyAndVirial value = by_slot[atoms.slot_of[id]];
    const Velocity velocity = atoms.velocity[atoms.slot_of[id]];
    if (moving && velocity.inverse_mass > 0)
      value.virial.add_outer(velocity.v, velocity.v / velocity.inverse_mass);
    by_id[id] = value;
  }
};

template <class Real>
struct CheckForces {
  ForceAccumulator<Real> forces;
  Clock* clock;
  int offset;

  ROIL_HD void operator()(int slot) const {
    const bool overflowed = forces.sum(slot).load >= forces.capacity();
    if (overflowed && !clock->halted(offset)) clock->halt(offset, Clock::force_overflow);
  }
};

template <class Real>
struct TakeForceStatistics {
  ForceAccumulator<Real> forces;
  ForceStatistics* statistics;

  ROIL_HD void operator()(int slot, double& squares) const {
    const ForceSum<Real> force = forces.sum(slot);
    squares += norm_squared(force.f.template as<double>());
    if (force.load > 0) statistics->largest_load.offer(static_cast<float>(force.load), 0);
  }
};

template <class Real>
struct SetShift {
  Images<Real> images;
  const Cell<Real>* cell;

  ROIL_HD void operator()(int image) const { images.set_shift(image, cell->box); }
};

/// Moves the atoms without sorting them. Positions that are `wrapped` are given only to the
/// particles, which is all that a prune reads.
template <class Real>
struct Reposition {
  AtomsView<Real> atoms;
  const Cell<Real>* cell;
  const Vec3d* positions;
  bool wrapped;

  ROIL_HD void operator()(int id) const {
    const int slot = atoms.slot_of[id];
    if (!wrapped) atoms.position[slot].r = positions[id];
    const Vec3d r = wrapped ? positions[id] : atoms.position[slot].wrapped(cell->box);
    atoms.particle[slot].r = r.as<Real>();
  }
};

struct SetVelocity {
  const int* slot_of;
  Velocity* by_slot;
  const Vec3d* by_id;

  ROIL_HD void operator()(int id) const { by_slot[slot_of[id]].v = by_id[id]; }
};

struct ScaleVelocity {
  Velocity* velocities;
  double factor;

  ROIL_HD void operator()(int slot) const { velocities[slot].v *= factor; }
};

template <class Real>
struct GatherPruned {
  AtomsView<Real> atoms;
  Vec3d* positions;

  ROIL_HD void operator()(int id) const {
    positions[id] = atoms.pruned[atoms.slot_of[id]].r.template as<double>();
  }
};

}  // namespace

template <class Real>
DeviceState<Real>::DeviceState(Stream& stream, const System& system, const Layout& layout,
                               const HostState& state, const ListLimits& limits,
                               const IntegratorParameters& parameters)
    : stream_(stream),
      periodic_(system.forces.periodic),
      control_(stream, 1),
      fetched_(stream.device(), 1),
      atoms_(stream, system.atoms(), layout.slots, layout.image_reach),
      order_(stream, system.species, layout.columns),
      groups_(stream, system.groups),
      networks_(stream, system.groups.networks),
      list_(stream, system.topology, layout.slots,
            state.lists ? state.lists->capacity : layout.capacity),
      algorithms_(stream, std::max(layout.slots, system.groups.kinds.total)) {
  Control<Real> control{};
  control.clock.step = state.step;
  control.limits = limits;
  control.parameters = parameters;
  control.fire = state.fire;
  control.thermostat = state.thermostat;
  const auto [x, y, z] = system.forces.periodic;
  control.cell.periodic = {x, y, z};
  control.cell.vacuum = system.vacuum();
  control.cell.reach = max_precise_coordinate<Real>(system);
  const Box box = state.lists ? state.lists->built_box : state.frame.box.value_or(Box{});
  control.cell.built_box = control.cell.pruned_box = box;
  set_box(control, box);
  set_force_capacity(state.force_capacity);

  const std::vector<Vec3d>& built = state.lists ? state.lists->built : state.frame.positions;
  std::vector<Position> positions(built.size());
  std::vector<Velocity> velocities(built.size());
  for (std::size_t id = 0; id < built.size(); ++id) {
    positions[id] = {built[id]};
    velocities[id] = {state.frame.velocities[id], system.species.inverse_mass[id]};
  }
  order_.load(stream, positions, velocities);
  sort_and_search();
  if (state.lists) replay(state, *state.lists);
}

template <class Real>
void DeviceState<Real>::replay(const HostState& state, const ListHistory& history) {
  if (!history.pruned.empty()) {
    set_box(fetch(), history.pruned_box);
    move_atoms(history.pruned, true);
    list_.prune(stream_, atoms_.view(), control_.data());
  }
  set_box(fetch(), state.frame.box.value_or(Box{}));
  move_atoms(state.frame.positions, false);
}

template <class Real>
StateView DeviceState<Real>::view() const {
  constexpr std::size_t bytes = StateView::stride * sizeof(double);
  static_assert(sizeof(Position) == bytes && sizeof(Velocity) == bytes);
  const AtomsView<Real> atoms = atoms_.view();
  return {atoms.count,          periodic_,
          atoms.slot_of,        &atoms.position->r.x,
          &atoms.velocity->v.x, &control_.data()->cell.box};
}

template <class Real>
void DeviceState<Real>::move_atoms(std::span<const Vec3d> positions, bool wrapped) {
  Buffer<Vec3d> by_id(stream_, positions.size());
  by_id.upload(stream_, positions);
  parallel_for(stream_, "reposition", task().atoms.count,
               Reposition<Real>{task().atoms, &task().control->cell, by_id.data(), wrapped});
}

template <class Real>
void DeviceState<Real>::set_velocities(std::span<const Vec3d> velocities) {
  Buffer<Vec3d> by_id(stream_, velocities.size());
  by_id.upload(stream_, velocities);
  const AtomsView<Real> atoms = atoms_.view();
  parallel_for(stream_, "set velocities", atoms.count,
               SetVelocity{atoms.slot_of, atoms.velocity, by_id.data()});
}

template <class Real>
void DeviceState<Real>::scale_velocities(double factor) {
  const AtomsView<Real> atoms = atoms_.view();
  parallel_for(stream_, "scale velocities", atoms.slots, ScaleVelocity{atoms.velocity, factor});
}

template <class Real>
void DeviceState<Real>::set_box(Control<Real> control, const Box& box) {
  control.cell.set(box);
  send(control);
  const Images<Real> images = atoms_.view().images;
  parallel_for(stream_, "set shifts", images.count(),
               SetShift<Real>{images, &control_.data()->cell});
}

template <class Real>
Control<Real> DeviceState<Real>::fetch() {
  stream_.copy(fetched_.data(), control_.data(), sizeof(Control<Real>));
  stream_.synchronize();
  return *fetched_.data();
}

template <class Real>
void DeviceState<Real>::rebuild() {
  order_.collect(stream_, atoms_.view());
  sort_and_search();
}

template <class Real>
void DeviceState<Real>::sort_and_search() {
  const AtomsView<Real> atoms = atoms_.view();
  order_.sort(stream_, algorithms_, atoms, control_.data());
  groups_.sort(stream_, algorithms_, atoms.slot_of, atoms.slots);
  list_.search(stream_, atoms, order_.grid(), control_.data());
}

template <class Real>
void DeviceState<Real>::tick(int steps) {
  parallel_for(stream_, "tick", 1, Tick{&control_.data()->clock, steps});
}

template <class Real>
void DeviceState<Real>::check_forces(int offset) {
  if (atoms_.quantum == 0) return;
  const ForceAccumulator<Real> forces = atoms_.view().force;
  parallel_for(stream_, "check forces", forces.slots,
               CheckForces<Real>{forces, &control_.data()->clock, offset});
}

template <class Real>
void DeviceState<Real>::take_force_statistics() {
  const ForceAccumulator<Real> forces = atoms_.view().force;
  ForceStatistics* statistics = &control_.data()->force_statistics;
  parallel_sum(stream_, "force statistics", forces.slots, &statistics->sum_of_squares,
               TakeForceStatistics<Real>{forces, statistics});
}

template <class Real>
PerAtomValues DeviceState<Real>::download_per_atom(const Buffer<EnergyAndVirial>& by_slot,
                                                   bool moving) {
  const Buffer<EnergyAndVirial> by_id(stream_, task().atoms.count);
  parallel_for(stream_, "gather per-atom values", task().atoms.count,
               GatherPerAtom<Real>{atoms_.view(), by_slot.data(), by_id.data(), moving});
  PerAtomValues values;
  for (const EnergyAndVirial& value : by_id.download(stream_)) {
    values.energy.push_back(value.energy);
    values.pressure_volume.push_back(to_tensor(value.virial));
  }
  return values;
}

template <class Real>
void DeviceState<Real>::gather_frame(Vec3d* vectors, bool velocities) {
  parallel_for(stream_, "gather frame", task().atoms.count,
               GatherFrame<Real>{atoms_.view(), &control_.data()->cell, vectors, velocities});
}

template <class Real>
std::vector<Vec3d> DeviceState<Real>::download_forces() {
  const Buffer<Vec3d> forces(stream_, task().atoms.count);
  parallel_for(stream_, "gather forces", task().atoms.count,
               GatherForces<Real>{atoms_.view(), forces.data()});
  return forces.download(stream_);
}

template <class Real>
void DeviceState<Real>::download(HostState& state, std::int64_t built_step, bool with_prune) {
  const Cell<Real> cell = fetch().cell;
  const int count = task().atoms.count;
  const Buffer<Vec3d> vectors(stream_, frame_vectors(count, true));
  gather_frame(vectors.data(), true);
  state.frame = unpack_frame(vectors.download(stream_).data(), count, !cell.vacuum, true);

  ListHistory history{built_step, list_.view().capacity, cell.built_box, cell.pruned_box};
  for (const Position& built : order_.sorted_positions(stream_)) history.built.push_back(built.r);
  if (with_prune) {
    parallel_for(stream_, "gather pruned", count, GatherPruned<Real>{task().atoms, vectors.data()});
    history.pruned = vectors.download(stream_);
    history.pruned.resize(count);
  }
  state.lists = std::move(history);
}

std::size_t frame_vectors(int atoms, bool velocities) {
  return box_vectors + static_cast<std::size_t>(atoms) * (velocities ? 2 : 1);
}

Frame unpack_frame(const Vec3d* vectors, int atoms, bool has_box, bool velocities) {
  Frame frame;
  if (has_box) frame.box = Box{vectors[0], vectors[1], vectors[2]};
  const Vec3d* positions = vectors + box_vectors;
  frame.positions.assign(positions, positions + atoms);
  if (velocities) frame.velocities.assign(positions + atoms, positions + atoms + atoms);
  return frame;
}

template class DeviceState<float>;
template class DeviceState<double>;

}  // namespace roil::md
