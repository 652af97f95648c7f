#include "roil/md/integrate/integrator.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "roil/md/forces/force.hpp"
#include "roil/md/system/random_streams.hpp"
#include "roil/model/molecules/bias/queries.hpp"

namespace roil::md {
namespace {

/// The stage's thermostat, and those of its reservoirs.
std::vector<Thermostat> thermostats_of(const Dynamics& dynamics) {
  std::vector<Thermostat> all;
  if (dynamics.thermostat) all.push_back(*dynamics.thermostat);
  for (const Reservoir& reservoir : dynamics.reservoirs) {
    if (reservoir.thermostat) all.push_back(*reservoir.thermostat);
  }
  return all;
}

bool adds_friction(const Thermostat& thermostat) {
  return friction_step_of(make_thermostat(thermostat), 1).has_value();
}

bool conserve_momentum(const std::vector<ForceFactory>& forces) {
  return std::ranges::all_of(forces, [](const auto& make) { return make()->conserves_momentum(); });
}

bool conserves_momentum(const System& system) {
  const Stage& stage = *system.stage;
  const Dynamics& dynamics = *system.dynamics();
  if (!dynamics.moving.empty() || std::ranges::any_of(thermostats_of(dynamics), adds_friction))
    return false;
  return stage.restraints.empty() && stage.frozen.empty() && !is_tethered(stage) &&
         conserve_momentum(system.forces.custom_forces) && conserve_momentum(stage.forces);
}

/// The steps between couplings: the largest round number that suits the thermostats, the barostat,
/// the strain, sources of heat and the removal of drift. Zero if there is nothing to couple.
int coupling_period(const Dynamics& dynamics, bool remove_com_motion) {
  // In a flow, a strain that came in jumps would bias the stress that the log samples between them.
  if (dynamics.strain && dynamics.strain->rates) return 1;
  constexpr double unlimited = std::numeric_limits<double>::infinity();
  double longest = unlimited;
  const auto limit_to = [&](double time) { longest = std::min(longest, time / dynamics.timestep); };
  for (const Thermostat& thermostat : thermostats_of(dynamics)) {
    if (const double couplings = couplings_per_tau_of(make_thermostat(thermostat)); couplings > 0)
      limit_to(thermostat.tau / couplings);
    if (remove_com_motion && adds_friction(thermostat)) limit_to(thermostat.tau / 100);
  }
  for (const Reservoir& reservoir : dynamics.reservoirs) {
    if (!reservoir.thermostat) longest = std::min(longest, 10.0);
  }
  if (dynamics.barostat) limit_to(dynamics.barostat->tau / 20);
  if (dynamics.strain) limit_to(1e-4 / std::abs(dynamics.strain->rate));
  if (longest == unlimited) return remove_com_motion ? 100 : 0;
  for (const int period : {50, 20, 10, 5, 2}) {
    if (period <= longest) return period;
  }
  return 1;
}

/// Exclusions and bonds apply to the nearest image of an atom alone, so a system that has them, or
/// has charges, needs a box of twice the cutoff. Any other may be as thin as a part of an atom.
double least_box_height(const System& system) {
  const Topology& topology = system.topology;
  if (system.charged || !topology.exclusions.empty() || !topology.connections.empty() ||
      system.forces.alchemy)
    return 2 * system.range;
  return system.scales.length / 4;
}

/// `measured`, with each value that the stage states in place of the measured one.
Calibration with_stated_values(const System& system, Calibration measured) {
  if (const Dynamics* dynamics = system.dynamics(); dynamics && dynamics->barostat) {
    measured.compressibility =
        dynamics->barostat->compressibility.value_or(measured.compressibility);
  }
  if (const Minimization* goal = system.minimization()) {
    measured.max_force = goal->max_force.value_or(measured.max_force);
    measured.pressure_tolerance =
        goal->pressure ? goal->pressure_tolerance.value_or(measured.pressure_tolerance) : 0;
  }
  return measured;
}

}  // namespace

Integrator::Integrator(const System& system, const Calibration& measured)
    : calibration_(with_stated_values(system, measured)),
      thermostat_(system.thermostat),
      least_height_(least_box_height(system)),
      has_random_forces_(system.dpd() != nullptr) {
  coupling_.thermodynamics = {system.species.total_mass, false, system.groups.degrees_of_freedom,
                              dispersion_correction(system.species, system.forces)};
  if (system.forces.dimensions == 2) {
    coupling_.thermodynamics.degrees_of_freedom -= coupling_.thermodynamics.degrees_of_freedom / 3;
  }
  if (const Dynamics* dynamics = system.dynamics()) set_up_dynamics(system, *dynamics);
  if (const Minimization* goal = system.minimization()) {
    const auto [length, energy] = system.scales;
    fire_ = {.first_timestep = 0.002 * length * std::sqrt(system.species.least_mass / energy),
             .longest_move = length / 30,
             .soft_core = length / 3,
             .axes = goal->pressure ? PressureAxes::from(*goal->pressure) : PressureAxes{},
             .box_inertia = system.species.total_mass * square(length),
             .thermodynamics = coupling_.thermodynamics};
  }
  update_parameters(system);
}

void Integrator::update_parameters(const System& system) {
  calibration_.max_force = system.parameter_or(parameter::max_force, calibration_.max_force);
  calibration_.pressure_tolerance =
      system.parameter_or(parameter::pressure_tolerance, calibration_.pressure_tolerance);
  parameters_ = {system.thermal_energy(), system.seed, calibration_.max_force,
                 calibration_.pressure_tolerance};
}

void Integrator::set_up_dynamics(const System& system, const Dynamics& dynamics) {
  const bool remove_com_motion = dynamics.remove_com_motion.value_or(conserves_momentum(system));
  Thermodynamics& thermodynamics = coupling_.thermodynamics;
  thermodynamics.remove_com_motion = remove_com_motion;
  if (remove_com_motion)
    thermodynamics.degrees_of_freedom =
        std::max(thermodynamics.degrees_of_freedom - system.forces.dimensions, 0);

  coupling_.period = coupling_period(dynamics, remove_com_motion);
  coupling_.interval = coupling_.period * dynamics.timestep;
  coupling_.thermostat_stream = random_stream(system.stage_index, RandomUse::velocity_scaling);
  coupling_.barostat_stream = random_stream(system.stage_index, RandomUse::barostat);
  if (const auto& barostat = dynamics.barostat) {
    coupling_.barostat = {PressureAxes::from(barostat->pressure),
                          calibration_.compressibility * coupling_.interval / barostat->tau};
  }
  if (dynamics.strain) coupling_.strain = SteadyStrain::from(*dynamics.strain, dynamics.timestep);

  const std::optional<FrictionStep> friction =
      system.thermostat ? friction_step_of(*system.thermostat, dynamics.timestep) : std::nullopt;
  const double timestep = friction ? friction->timestep : dynamics.timestep;
  const double max_move = dynamics.max_move.value_or(0);
  leapfrog_ = {.timestep = timestep,
               .longest_move = std::max(system.scales.length, 2 * max_move),
               .speed_limit = max_move / timestep,
               .has_friction = friction.has_value(),
               .retention = friction ? friction->retention : 0,
               .noise_stream = random_stream(system.stage_index, RandomUse::friction),
               .is_planar = system.forces.dimensions == 2};
}

}  // namespace roil::md
