#include <variant>

#include "roil/md/integrate/coupling.hpp"

namespace roil::md {
namespace {

struct NoVelocityScaling {
  ROIL_HD static double scale(const ScalingInput& /*input*/, ThermostatState& /*state*/) {
    return 1;
  }
};

template <class Scaling>
struct SetCoupling {
  CouplingSettings settings;
  Scaling thermostat;

  template <class Real>
  ROIL_HD void operator()(Control<Real>& control, int offset) const {
    const std::int64_t step = control.clock.step + offset;
    const Thermodynamics& thermodynamics = settings.thermodynamics;
    const KineticSums sums = control.kinetic;
    const double volume = control.cell.box.volume(),
                 thermal_energy = control.parameters.thermal_energy.at(step);
    const Symmetric<double> pressure = thermodynamics.pressure(control.virial(), sums, volume);
    // In a run that has blown up, nothing is scaled, so that the update can name the first atoms.
    if (!std::isfinite(sums.kinetic_energy + pressure.trace())) return;

    Coupling coupling{thermodynamics.drift(sums), 1};
    const std::uint64_t seed = control.parameters.seed;
    const double kinetic_energy = thermodynamics.kinetic_energy(sums);
    if (kinetic_energy != 0 && thermodynamics.degrees_of_freedom != 0) {
      const ScalingInput input{2 * kinetic_energy / thermal_energy,
                               thermodynamics.degrees_of_freedom, settings.interval,
                               Random{seed, settings.thermostat_stream}, step};
      coupling.velocity_scale = thermostat.scale(input, control.thermostat);
    }
    coupling.box = settings.barostat.deformation(pressure, control.cell.box, thermal_energy,
                                                 {seed, settings.barostat_stream}, step);
    coupling.group_velocity = coupling.box.inverse();
    if (settings.strain.any()) {
      coupling.box = settings.strain.increment(step, settings.period) * coupling.box;
      if (settings.strain.is_sllod) coupling.group_velocity = coupling.box.inverse();
    }
    control.coupling = coupling;
  }
};

template <class Real>
struct CouplingLauncher {
  Stream& stream;
  const StepTask<Real>& task;
  const CouplingSettings& settings;
  double least_height;

  template <class T>
  void operator()(const T& thermostat) const {
    if constexpr (ScalesVelocities<T>) {
      launch(thermostat);
    } else {
      launch(NoVelocityScaling{});
    }
  }

  template <class Scaling>
  void launch(const Scaling& scaling) const {
    for_each_team(
        stream, "couple", 1,
        CoupleAndScaleBox<Real, SetCoupling<Scaling>>{task, least_height, {settings, scaling}});
  }
};

}  // namespace

template <class Real>
void couple(Stream& stream, const StepTask<Real>& task, const CouplingSettings& settings,
            const std::optional<AnyThermostat>& thermostat, double least_height) {
  const CouplingLauncher<Real> launcher{stream, task, settings, least_height};
  if (thermostat) return std::visit(launcher, *thermostat);
  launcher.launch(NoVelocityScaling{});
}

template void couple(Stream&, const StepTask<float>&, const CouplingSettings&,
                     const std::optional<AnyThermostat>&, double);
template void couple(Stream&, const StepTask<double>&, const CouplingSettings&,
                     const std::optional<AnyThermostat>&, double);

}  // namespace roil::md
