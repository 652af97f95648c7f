#pragma once

#include <optional>

#include "roil/md/integrate/coupling.hpp"
#include "roil/md/integrate/fire.hpp"
#include "roil/md/integrate/leapfrog.hpp"
#include "roil/md/system/system.hpp"

namespace roil::md {

/// What a stage does with the forces of each step.
class Integrator {
 public:
  /// With no stage, it only serves to measure. `measured` stands for what the stage leaves open.
  explicit Integrator(const System& system, const Calibration& measured = {});

  /// Takes the barostat and the strain out.
  void hold_box() {
    couplers_.barostat = {};
    couplers_.strain_per_step = {};
  }
  /// The values in use.
  const Calibration& calibration() const { return calibration_; }

  /// Zero outside dynamics. For Brownian dynamics, that of the leapfrog which stands for it.
  double timestep() const { return leapfrog_.timestep; }
  Timing timing() const { return {timestep(), noisy_forces_}; }
  double least_height() const { return least_height_; }
  const Thermodynamics& thermodynamics() const { return couplers_.thermodynamics; }
  const std::optional<Minimizer>& minimizer() const { return minimizer_; }

  /// Thermostat, barostat and the removal of drift act on these steps only.
  bool is_coupled(std::int64_t step) const {
    return couplers_.period > 0 && step % couplers_.period == 0;
  }
  Tally tally(bool coupled) const {
    const bool needed =
        minimizer_ ? minimizer_->axes.any() : coupled && couplers_.barostat.axes.any();
    return needed ? Tally::virial : Tally::nothing;
  }

  template <class Real>
  void step(Stream& stream, const StepTask<Real>& task, bool coupled) const {
    if (minimizer_) {
      measure(stream, task, {}, true);
      return descend(stream, task, *minimizer_, least_height_);
    }
    if (coupled) {
      measure(stream, task, timing(), false);
      couple(stream, task, couplers_, least_height_);
    }
    leap(stream, task, leapfrog_, coupled);
  }

 private:
  void set_dynamics(const System& system, const Dynamics& dynamics);

  Calibration calibration_;
  Leapfrog leapfrog_{};
  Couplers couplers_{};
  std::optional<Minimizer> minimizer_;
  double least_height_;
  bool noisy_forces_;
};

}  // namespace roil::md
