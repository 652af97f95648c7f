#include "roil/md/integrate/for_each_group.hpp"
#include "roil/md/integrate/leapfrog.hpp"
#include "roil/md/integrate/leapfrog_parts.hpp"

namespace roil::md {
namespace {

template <bool WithFriction>
struct LeapfrogUpdate {
  Leapfrog settings;
  double inverse_timestep;
  bool coupled;

  template <class State>
  ROIL_INLINE void apply(State& atoms) const {
    kick(atoms, settings, coupled);
    auto move = atoms.vectors();
    if constexpr (WithFriction) {
      move_with_friction(atoms, settings, settings.retention,
                         atoms.task.control->parameters.thermal_energy, move);
    } else {
      atoms.each([&](int k) { move[k] = atoms.v[k] * settings.timestep; });
    }
    constrain(atoms, move, inverse_timestep);

    atoms.commit(move, coupled ? follow_box(atoms, move) : Vec3d{}, settings.longest_move);
  }
};

/// Finds the velocities at the positions' own time, and from them takes a step backwards.
struct ChangeTimestep {
  double from, to;

  template <class State>
  ROIL_INLINE void apply(State& atoms) const {
    if (atoms.frozen()) return;
    find_velocities_on_step(atoms, from - to, atoms.v);
    auto move = atoms.vectors();
    atoms.each([&](int k) { move[k] = atoms.v[k] * -to; });
    constrain(atoms, move, -1 / to);
    atoms.each([&](int k) { atoms.task.atoms.velocity[atoms.slot(k)].v = atoms.v[k]; });
  }
};

struct GatherVelocitiesOnStep {
  double timestep;
  Vec3d* by_id;

  template <class State>
  ROIL_INLINE void apply(State& atoms) const {
    find_velocities_on_step(atoms, timestep, atoms.v);
    // The atoms of a moving group count as frozen, but have its velocity.
    if (atoms.frozen()) atoms.v[0] = atoms.task.atoms.velocity[atoms.slot(0)].v;
    atoms.each([&](int k) { by_id[atoms.id(k)] = atoms.v[k]; });
  }
};

}  // namespace

template <class Real>
void leapfrog_step(Stream& stream, const StepTask<Real>& task, const Leapfrog& settings,
                   bool coupled) {
  const auto launch = [&](auto body) { for_each_group<true>(stream, "update", task, body); };
  if (settings.has_friction)
    return launch(LeapfrogUpdate<true>{settings, 1 / settings.timestep, coupled});
  launch(LeapfrogUpdate<false>{settings, 1 / settings.timestep, coupled});
}

template <class Real>
void change_timestep(Stream& stream, const StepTask<Real>& task, double from, double to) {
  for_each_group(stream, "change time step", task, ChangeTimestep{from, to});
}

template <class Real>
void gather_velocities_on_step(Stream& stream, const StepTask<Real>& task, double timestep,
                               Vec3d* by_id) {
  for_each_group(stream, "velocities on step", task, GatherVelocitiesOnStep{timestep, by_id});
}

template void gather_velocities_on_step(Stream&, const StepTask<float>&, double, Vec3d*);
template void gather_velocities_on_step(Stream&, const StepTask<double>&, double, Vec3d*);
template void leapfrog_step(Stream&, const StepTask<float>&, const Leapfrog&, bool);
template void leapfrog_step(Stream&, const StepTask<double>&, const Leapfrog&, bool);
template void change_timestep(Stream&, const StepTask<float>&, double, double);
template void change_timestep(Stream&, const StepTask<double>&, double, double);

}  // namespace roil::md
