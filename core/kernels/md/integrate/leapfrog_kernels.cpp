#include "roil/device/parallel_for.hpp"
#include "roil/md/integrate/group_state.hpp"
#include "roil/md/integrate/leapfrog.hpp"

namespace roil::md {
namespace {

/// In a bath, friction and noise act in the middle of the move (Zhang et al., J. Phys. Chem. A
/// 123, 6056), which samples positions well at long steps.
template <bool InBath>
struct Leap {
  Leapfrog settings;
  double rate;
  bool coupled;

  template <class Moving>
  ROIL_INLINE void apply(Moving& atoms) const {
    const double dt = settings.timestep;
    const Coupling& coupling = atoms.task.control->coupling;
    if (coupled) {
      atoms.each(
          [&](int k) { atoms.v[k] = (atoms.v[k] - coupling.drift) * coupling.velocity_scale; });
    }
    atoms.each([&](int k) { atoms.v[k] += atoms.a[k] * dt; });
    if (settings.speed_limit > 0) atoms.limit_speed(settings.speed_limit);

    Vec3d move[Moving::size];
    if constexpr (InBath) {
      Vec3d noise[Moving::size];
      draw_noise(atoms, noise);
      const auto project = atoms.projection();
      project(atoms.v);
      project(noise);
      atoms.each([&](int k) {
        const Vec3d after = atoms.v[k] * settings.bath.retention + noise[k];
        move[k] = (atoms.v[k] + after) * (dt / 2);
        atoms.v[k] = after;
      });
    } else {
      atoms.each([&](int k) { move[k] = atoms.v[k] * dt; });
    }
    atoms.constrain(move, rate);

    atoms.commit(move, coupled ? atoms.follow_box(move) : Vec3d{}, settings.longest_move);
  }

  template <class Moving>
  ROIL_INLINE void draw_noise(const Moving& atoms, Vec3d* noise) const {
    const Bath& bath = settings.bath;
    const std::int64_t step = atoms.task.control->clock.step + atoms.task.offset;
    const double gain = bath.thermal_energy.at(step) * (1 - square(bath.retention));
    atoms.each([&](int k) {
      const auto normal = bath.random.normals(step, atoms.id(k));
      const float deviation = std::sqrt(static_cast<float>(gain * atoms.inverse_mass[k]));
      noise[k] = (Vec3<float>{normal[0], normal[1], normal[2]} * deviation).as<double>();
    });
  }
};

/// Finds the velocities at the positions' own time, and from them takes a step backwards.
struct ChangeTimestep {
  double from, to;

  template <class Moving>
  ROIL_INLINE void apply(Moving& atoms) const {
    atoms.each([&](int k) { atoms.v[k] += atoms.a[k] * ((from - to) / 2); });
    atoms.projection()(atoms.v);
    Vec3d move[Moving::size];
    atoms.each([&](int k) { move[k] = atoms.v[k] * -to; });
    atoms.constrain(move, -1 / to);
    atoms.each([&](int k) { atoms.task.atoms.velocity[atoms.group.atoms[k]].v = atoms.v[k]; });
  }
};

/// The inverse of a ChangeTimestep from zero.
struct GatherOnStep {
  double timestep;
  Vec3d* by_id;

  template <class Moving>
  ROIL_INLINE void apply(Moving& atoms) const {
    atoms.each([&](int k) { atoms.v[k] += atoms.a[k] * (timestep / 2); });
    atoms.projection()(atoms.v);
    atoms.each([&](int k) { by_id[atoms.id(k)] = atoms.v[k]; });
  }
};

}  // namespace

template <class Real>
void leap(Stream& stream, const StepTask<Real>& task, const Leapfrog& leapfrog, bool coupled) {
  const auto launch = [&]<class Body>(Body body) {
    const int count = task.groups.kinds.total;
    if (task.groups.all_single()) {
      return parallel_for(stream, "update", count, ForGroup<Real, Body, true>{task, body});
    }
    parallel_for(stream, "update", count, ForGroup<Real, Body>{task, body});
  };
  if (leapfrog.in_bath) return launch(Leap<true>{leapfrog, 1 / leapfrog.timestep, coupled});
  launch(Leap<false>{leapfrog, 1 / leapfrog.timestep, coupled});
}

template <class Real>
void change_timestep(Stream& stream, const StepTask<Real>& task, double from, double to) {
  parallel_for(stream, "change time step", task.groups.kinds.total,
               ForGroup<Real, ChangeTimestep>{task, {from, to}});
}

template <class Real>
void gather_velocities_on_step(Stream& stream, const StepTask<Real>& task, double timestep,
                               Vec3d* by_id) {
  parallel_for(stream, "velocities on step", task.groups.kinds.total,
               ForGroup<Real, GatherOnStep>{task, {timestep, by_id}});
}

template void gather_velocities_on_step(Stream&, const StepTask<float>&, double, Vec3d*);
template void gather_velocities_on_step(Stream&, const StepTask<double>&, double, Vec3d*);
template void leap(Stream&, const StepTask<float>&, const Leapfrog&, bool);
template void leap(Stream&, const StepTask<double>&, const Leapfrog&, bool);
template void change_timestep(Stream&, const StepTask<float>&, double, double);
template void change_timestep(Stream&, const StepTask<double>&, double, double);

}  // namespace roil::md
