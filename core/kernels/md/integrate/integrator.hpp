#pragma once

#include <cstdint>
#include <optional>

#include "roil/md/integrate/coupling.hpp"
#include "roil/md/integrate/driven_groups.hpp"
#include "roil/md/integrate/fire.hpp"
#include "roil/md/integrate/leapfrog.hpp"
#include "roil/md/system/system.hpp"

namespace roil::md {

/// What a stage does with the forces of each step: leapfrog with its couplings, or FIRE.
class Integrator {
 public:
  /// `measured` stands for the values that the stage leaves open. For a system with no stage, an
  /// integrator only serves to find temperature and pressure.
  explicit Integrator(const System& system, const Calibration& measured = {});

  /// Takes out the barostat and the strain.
  void hold_box() {
    coupling_.barostat = {};
    coupling_.strain = {};
  }

  /// Takes up the system's present seed and parameters.
  void update_parameters(const System& system);
  /// What kernels are to find in Control::parameters.
  const IntegratorParameters& parameters() const { return parameters_; }
  /// The values in use, whether stated or measured.
  const Calibration& calibration() const { return calibration_; }

  /// Zero outside dynamics. For Brownian dynamics, it is that of the equivalent leapfrog step.
  double timestep() const { return leapfrog_.timestep; }
  KineticEstimator kinetic_estimator() const { return {timestep(), averages_velocities_}; }
  /// The one for what is reported of this step of the stage.
  KineticEstimator reported_estimator(std::int64_t step) const {
    return {timestep(), averages_velocities_ || (starts_on_full_step_ && step == 0)};
  }
  /// No periodic height of the box may be less.
  double least_height() const { return least_height_; }
  const Thermodynamics& thermodynamics() const { return coupling_.thermodynamics; }
  /// Present in a minimisation.
  const std::optional<Fire>& fire() const { return fire_; }

  bool is_coupled(std::int64_t step) const {
    return coupling_.period > 0 && step % coupling_.period == 0;
  }
  /// What a step needs of the forces.
  Tally tally(bool coupled) const {
    const bool needs_virial = fire_ ? fire_->axes.any() : coupled && coupling_.barostat.axes.any();
    return needs_virial ? Tally::virial : Tally::nothing;
  }

  /// Enqueues the part of a step that follows the forces. `driven` is there if the stage needs it.
  template <class Real>
  void step(Stream& stream, const StepTask<Real>& task, bool coupled,
            const std::optional<DrivenGroups>& driven) const {
    if (fire_) {
      sum_kinetic(stream, task, {}, true);
      return fire_step(stream, task, *fire_, least_height_);
    }
    if (coupled) {
      sum_kinetic(stream, task, kinetic_estimator(), false);
      couple(stream, task, coupling_, thermostat_, least_height_);
      if (driven) driven->couple(task, coupling_, kinetic_estimator());
    }
    if (driven) return driven->update(task, leapfrog_, coupled);
    leapfrog_step(stream, task, leapfrog_, coupled);
  }

 private:
  void set_up_dynamics(const System& system, const Dynamics& dynamics);

  Calibration calibration_;
  IntegratorParameters parameters_{};
  Leapfrog leapfrog_{};
  CouplingSettings coupling_{};
  std::optional<AnyThermostat> thermostat_;
  std::optional<Fire> fire_;
  double least_height_;
  bool averages_velocities_, starts_on_full_step_ = false;
};

}  // namespace roil::md
