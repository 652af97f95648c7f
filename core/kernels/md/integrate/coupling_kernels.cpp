#include "roil/md/integrate/coupling.hpp"

namespace roil::md {
namespace {

struct Couple {
  Couplers couplers;

  template <class Real>
  ROIL_HD void operator()(Control<Real>& control, int offset) const {
    const std::int64_t step = control.clock.step + offset;
    const Thermodynamics& system = couplers.thermodynamics;
    const KineticSums sums = control.kinetic;
    const double volume = control.cell.box.volume(),
                 thermal_energy = couplers.thermal_energy.at(step);
    const Symmetric<double> pressure = system.pressure(control.virial(), sums, volume);
    // Left alone, the update finds the atoms that are to blame.
    if (!std::isfinite(sums.kinetic_energy + pressure.trace())) return;

    Coupling coupling{system.drift(sums)};
    coupling.velocity_scale =
        couplers.thermostat.scale(system.kinetic_energy(sums), thermal_energy,
                                  system.degrees_of_freedom, step, control.chain);
    coupling.stretch = couplers.barostat.stretch(pressure.diagonal(), volume, thermal_energy, step);
    for (int axis = 0; axis < 3; ++axis) {
      const double rate = couplers.strain_per_step[axis];
      coupling.slowing[axis] = 1 / coupling.stretch[axis];
      coupling.stretch[axis] *= 1 + rate * couplers.period / (1 + rate * static_cast<double>(step));
    }
    control.coupling = coupling;
  }
};

}  // namespace

template <class Real>
void couple(Stream& stream, const StepTask<Real>& task, const Couplers& couplers,
            double least_height) {
  for_each_team(stream, "couple", 1, Govern<Real, Couple>{task, least_height, {couplers}});
}

template void couple(Stream&, const StepTask<float>&, const Couplers&, double);
template void couple(Stream&, const StepTask<double>&, const Couplers&, double);

}  // namespace roil::md
