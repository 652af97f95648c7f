#include "roil/device/parallel_for.hpp"
#include "roil/md/integrate/fire.hpp"
#include "roil/md/integrate/group_state.hpp"

namespace roil::md {
namespace {

struct Steer {
  Minimizer settings;

  template <class Real>
  ROIL_HD void operator()(Control<Real>& control, int offset) const {
    KineticSums sums = control.kinetic;
    const double volume = control.cell.box.volume();
    const Vec3d excess = settings.axes.excess(
        settings.thermodynamics
            .pressure(control.virial(), {.internal_virial = sums.internal_virial}, volume)
            .diagonal());
    if (control.largest_force.value() <= settings.max_force &&
        largest_component(excess) <= settings.pressure_tolerance) {
      return control.clock.halt(offset, Clock::converged);
    }

    Descent& descent = control.descent;
    const Vec3d acceleration = excess * (volume / settings.box_inertia);
    sums.power += settings.box_inertia * dot(acceleration, descent.strain_rate);
    sums.acceleration_squared += settings.box_inertia * norm_squared(acceleration);
    sums.kinetic_energy += settings.box_inertia * norm_squared(descent.strain_rate) / 2;
    adapt(descent, sums);

    constexpr double most_strain = 0.002;
    const double fastest = most_strain / descent.timestep;
    for (int axis = 0; axis < 3; ++axis) {
      if (settings.axes.sharing(axis) == 0) continue;
      double& rate = descent.strain_rate[axis];
      rate = lesser(fastest,
                    greater(-fastest, rate * descent.keep + acceleration[axis] * descent.kick));
      control.coupling.stretch[axis] = std::exp(rate * descent.timestep);
    }
  }

  ROIL_HD void adapt(Descent& descent, const KineticSums& sums) const {
    if (!(sums.power >= 0)) {
      const double timestep = greater(descent.timestep / 2, settings.first_timestep / 50);
      descent = {timestep, Minimizer::first_mixing, 0, 0, timestep};
      return;
    }
    if (++descent.downhill_steps > 5) {
      descent.timestep = lesser(1.1 * descent.timestep, 10 * settings.first_timestep);
      descent.mixing *= 0.99;
    }
    descent.keep = 1 - descent.mixing;
    descent.kick = descent.timestep +
                   descent.mixing * std::sqrt(2 * sums.kinetic_energy / sums.acceleration_squared);
  }
};

struct Slide {
  double longest_move;

  template <class Moving>
  ROIL_INLINE void apply(Moving& atoms) const {
    const Descent descent = atoms.task.control->descent;
    atoms.each([&](int k) { atoms.v[k] = atoms.v[k] * descent.keep + atoms.a[k] * descent.kick; });
    atoms.projection()(atoms.v);

    atoms.limit_speed(longest_move / descent.timestep);
    Vec3d move[Moving::size];
    atoms.each([&](int k) { move[k] = atoms.v[k] * descent.timestep; });
    atoms.constrain(move, 1 / descent.timestep);
    atoms.commit(move, atoms.follow_box(move), 2 * longest_move);
  }
};

}  // namespace

template <class Real>
void descend(Stream& stream, const StepTask<Real>& task, const Minimizer& minimizer,
             double least_height) {
  for_each_team(stream, "steer", 1, Govern<Real, Steer>{task, least_height, {minimizer}});
  parallel_for(stream, "descend", task.groups.kinds.total,
               ForGroup<Real, Slide>{task, {minimizer.longest_move}});
}

template void descend(Stream&, const StepTask<float>&, const Minimizer&, double);
template void descend(Stream&, const StepTask<double>&, const Minimizer&, double);

}  // namespace roil::md
