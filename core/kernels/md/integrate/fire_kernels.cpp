#include "roil/md/integrate/fire.hpp"
#include "roil/md/integrate/for_each_group.hpp"

namespace roil::md {
namespace {

/// Tests for convergence, adapts FIRE's parameters, and takes the box's step.
struct UpdateFireState {
  Fire settings;

  template <class Real>
  ROIL_HD void operator()(Control<Real>& control, int offset) const {
    KineticSums sums = control.kinetic;
    const double volume = control.cell.box.volume();
    const Symmetric<double> pressure = settings.thermodynamics.pressure(
        control.virial(), {.internal_virial = sums.internal_virial}, volume);
    const Vec3d excess = settings.axes.excess(pressure.diagonal()),
                shear_excess = settings.axes.shear_excess(pressure);
    if (control.largest_force.value() <= control.parameters.max_force &&
        greater(largest_component(excess), largest_component(shear_excess)) <=
            control.parameters.pressure_tolerance) {
      return control.clock.halt(offset, Clock::converged);
    }

    FireState& state = control.fire;
    const Vec3d acceleration = excess * (volume / settings.box_inertia),
                shear_acceleration = shear_excess * (volume / settings.box_inertia);
    add_box_sums(state.strain_rate, acceleration, sums);
    add_box_sums(state.shear_rate, shear_acceleration, sums);
    adapt(state, sums);

    Deformation<double>& box = control.coupling.box;
    for (int k = 0; k < 3; ++k) {
      if (settings.axes.group_size(k) > 0)
        box.stretch[k] = std::exp(advance_strain(state, state.strain_rate[k], acceleration[k]));
      if (settings.axes.shears[k])
        box.shear[k] = advance_strain(state, state.shear_rate[k], shear_acceleration[k]);
    }
  }

  ROIL_HD void add_box_sums(Vec3d rate, Vec3d acceleration, KineticSums& sums) const {
    sums.power += settings.box_inertia * dot(acceleration, rate);
    sums.acceleration_squared += settings.box_inertia * norm_squared(acceleration);
    sums.kinetic_energy += settings.box_inertia * norm_squared(rate) / 2;
  }

  /// Updates the rate of one strain, and returns that strain's step.
  ROIL_HD static double advance_strain(const FireState& state, double& rate, double acceleration) {
    constexpr double max_strain_per_step = 0.002;
    const double max_rate = max_strain_per_step / state.timestep;
    rate = lesser(max_rate, greater(-max_rate, rate * state.velocity_weight +
                                                   acceleration * state.acceleration_weight));
    return rate * state.timestep;
  }

  /// Uphill, all motion stops and the time step is halved. Downhill, the velocity becomes
  /// (1 - mixing) v + mixing |v| a / |a| + a dt, and after five such steps the time step grows.
  ROIL_HD void adapt(FireState& state, const KineticSums& sums) const {
    if (!(sums.power >= 0)) {
      const double timestep = greater(state.timestep / 2, settings.first_timestep / 50);
      state = {timestep, Fire::first_mixing, 0, 0, timestep};
      return;
    }
    if (++state.downhill_steps > 5) {
      state.timestep = lesser(1.1 * state.timestep, 10 * settings.first_timestep);
      state.mixing *= 0.99;
    }
    state.velocity_weight = 1 - state.mixing;
    state.acceleration_weight =
        state.timestep +
        state.mixing * std::sqrt(2 * sums.kinetic_energy / sums.acceleration_squared);
  }
};

/// Moves the atoms by one step of FIRE.
struct FireMove {
  double longest_move;

  template <class State>
  ROIL_INLINE void apply(State& atoms) const {
    const FireState state = atoms.task.control->fire;
    atoms.each([&](int k) {
      atoms.v[k] = atoms.v[k] * state.velocity_weight + atoms.a[k] * state.acceleration_weight;
    });
    atoms.project(atoms.v);

    limit_speed(atoms, longest_move / state.timestep);
    auto move = atoms.vectors();
    atoms.each([&](int k) { move[k] = atoms.v[k] * state.timestep; });
    constrain(atoms, move, 1 / state.timestep);
    atoms.template commit<true>(move, follow_box<true>(atoms, move), 2 * longest_move);
  }
};

}  // namespace

template <class Real>
void fire_step(Stream& stream, const StepTask<Real>& task, const Fire& settings,
               double least_height) {
  for_each_team(stream, "FIRE state", 1,
                CoupleAndScaleBox<Real, UpdateFireState>{task, least_height, {settings}});
  for_each_group(stream, "FIRE move", task, FireMove{settings.longest_move});
}

template void fire_step(Stream&, const StepTask<float>&, const Fire&, double);
template void fire_step(Stream&, const StepTask<double>&, const Fire&, double);

}  // namespace roil::md
