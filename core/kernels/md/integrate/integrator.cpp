#include "roil/md/integrate/integrator.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace roil::md {
namespace {

using Type = Thermostat::Type;

bool in_bath(const System& system) {
  return system.thermostat(Type::langevin) || system.thermostat(Type::brownian);
}

bool conserves_momentum(const System& system) {
  const Stage& stage = *system.stage;
  const auto anchored = [](const CollectiveRestraint& one) { return one.groups.size() == 1; };
  return !in_bath(system) && stage.restraints.empty() && stage.frozen.empty() &&
         std::ranges::none_of(stage.collective_restraints, anchored);
}

/// The steps between couplings: the longest round number that all of them allow, or zero for none.
int coupling_period(const System& system, const Dynamics& dynamics, bool remove_com_motion) {
  constexpr double none = std::numeric_limits<double>::infinity();
  double longest = none;
  const auto allow = [&](double time) { longest = std::min(longest, time / dynamics.timestep); };
  if (const Thermostat* thermostat = system.thermostat(Type::v_rescale)) allow(thermostat->tau / 5);
  if (const Thermostat* thermostat = system.thermostat(Type::nose_hoover))
    allow(thermostat->tau / 40);
  if (dynamics.barostat) allow(dynamics.barostat->tau / 20);
  if (dynamics.strain) allow(1e-4 / std::abs(dynamics.strain->rate));
  if (remove_com_motion && in_bath(system)) allow(dynamics.thermostat->tau / 100);
  if (longest == none) return remove_com_motion ? 100 : 0;
  for (const int period : {50, 20, 10, 5, 2}) {
    if (period <= longest) return period;
  }
  return 1;
}

/// Only the nearest image of a partner can be excluded from it, or be bonded to it.
double thinnest_box(const System& system) {
  const Topology& topology = system.topology;
  if (system.charged || !topology.exclusions.empty() || !topology.connections.empty())
    return 2 * system.range;
  return system.scales.length / 4;
}

/// `measured`, but for what the stage states.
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
      least_height_(thinnest_box(system)),
      noisy_forces_(system.thermostat(Type::dpd) != nullptr) {
  couplers_.thermodynamics = {system.species.total_mass, false, system.groups.degrees_of_freedom,
                              dispersion_correction(system.species, system.forces)};
  if (const Dynamics* dynamics = system.dynamics()) set_dynamics(system, *dynamics);
  if (const Minimization* goal = system.minimization()) {
    const auto [length, energy] = system.scales;
    minimizer_ = {.max_force = calibration_.max_force,
                  .first_timestep = 0.002 * length * std::sqrt(system.species.least_mass / energy),
                  .longest_move = length / 30,
                  .soft_core = length / 3,
                  .axes = goal->pressure ? HeldAxes::from(*goal->pressure) : HeldAxes{},
                  .box_inertia = system.species.total_mass * square(length),
                  .pressure_tolerance = calibration_.pressure_tolerance,
                  .thermodynamics = couplers_.thermodynamics};
  }
}

void Integrator::set_dynamics(const System& system, const Dynamics& dynamics) {
  const auto random = [&](Draw draw) {
    return Random{system.seed, random_stream(system.stage_index, draw)};
  };
  const bool remove_com_motion = dynamics.remove_com_motion.value_or(conserves_momentum(system));
  Thermodynamics& thermodynamics = couplers_.thermodynamics;
  thermodynamics.remove_com_motion = remove_com_motion;
  if (remove_com_motion)
    thermodynamics.degrees_of_freedom = std::max(thermodynamics.degrees_of_freedom - 3, 0);
  couplers_.period = coupling_period(system, dynamics, remove_com_motion);
  couplers_.thermal_energy = system.thermal_energy();

  double dt = dynamics.timestep;
  const double interval = couplers_.period * dt;
  if (const auto& barostat = dynamics.barostat) {
    couplers_.barostat = {HeldAxes::from(barostat->pressure),
                          calibration_.compressibility * interval / barostat->tau,
                          random(Draw::barostat)};
  }
  if (const auto& strain = dynamics.strain)
    couplers_.strain_per_step[strain->axis] = strain->rate * dt;

  Bath bath{0, system.thermal_energy(), random(Draw::bath)};
  if (const Thermostat* rescaling = system.thermostat(Type::v_rescale)) {
    couplers_.thermostat = {Rescaling::Type::stochastic, interval / rescaling->tau,
                            random(Draw::rescaling)};
  } else if (const Thermostat* chain = system.thermostat(Type::nose_hoover)) {
    couplers_.thermostat = {Rescaling::Type::chain, interval / chain->tau};
  } else if (const Thermostat* langevin = system.thermostat(Type::langevin)) {
    bath.retention = std::exp(-dt / langevin->tau);
  } else if (const Thermostat* brownian = system.thermostat(Type::brownian)) {
    // The middle scheme that retains no velocity is that of Leimkuhler and Matthews, Appl. Math.
    // Res. Express 2013, 34.
    dt = std::sqrt(2 * dt * brownian->tau);
  }
  const double max_move = dynamics.max_move.value_or(0);
  leapfrog_ = {dt, std::max(system.scales.length, 2 * max_move), max_move / dt, in_bath(system),
               bath};
}

}  // namespace roil::md
