#include "roil/fluidsim/solvers/step_size_control.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <optional>

#include <fmt/core.h>

#include "roil/driver/archive_scalars.hpp"

namespace roil::fluidsim {
namespace {

/// Beyond its limit of stability, a fixed step may go on while its error is below this.
constexpr double max_fixed_step_error = 1e-3;

/// The largest stable CFL number. RK3 is stable up to sqrt(3) along the imaginary axis and RK4 up
/// to sqrt(8), and the highest wavenumber that dealiasing keeps is 2 pi / 3 a cell.
double stable_cfl(const spectral::Settings& settings) {
  return std::sqrt(settings.stages == 3 ? 3 : 8) * 3 / (2 * std::numbers::pi);
}

/// The highest frequency of inertial and internal waves, 2 Omega + N, as an equivalent rate of
/// crossing cells.
double wave_rate(const Setup& setup) {
  double frequency = 2 * norm(setup.spectral->rotation);
  if (setup.flow.buoyancy)
    frequency +=
        std::sqrt(norm(setup.flow.buoyancy->acceleration) * norm(setup.spectral->gradients[0]));
  return frequency * 2;
}

/// Rounds down to a power of 2^(1/8), so that round-off, which differs between devices, seldom
/// changes a step.
double rounded_step(double step) { return std::exp2(std::floor(8 * std::log2(step)) / 8); }

}  // namespace

void StepSizeController::begin_stage(int stage) {
  stage_ = stage;
  stage_steps_ = 0;
  unstable_rate_ = 0;
}

double StepSizeController::step(spectral::Engine& engine, double time_left, double max_step) {
  // The estimate costs a few percent, and a fixed step needs it only once it may be unstable.
  const bool estimates_error =
      stage().timestep ? stage_steps_ == 0 || unstable_rate_ > 0 : controls_error_;
  std::function<bool(const spectral::TrialStep&)> accept;
  if (estimates_error) accept = [this](const spectral::TrialStep& trial) { return accepts(trial); };
  min_step_ = 0;
  do {
    last_step_ =
        engine.step([&](double rate) { return propose(rate, time_left, max_step); }, accept);
  } while (last_step_ == 0);
  ++stage_steps_;
  time_ += last_step_;
  return last_step_;
}

double StepSizeController::propose(double rate, double time_left, double max_step) {
  if (!std::isfinite(rate) || (unstable_rate_ > 0 && rate > 10 * unstable_rate_)) throw_unstable();
  rate = last_rate_ = rate + wave_rate(setup_);
  const auto dividing_evenly = [&](double step) {
    return std::isfinite(time_left) ? time_left / std::max(std::ceil(time_left / step - 1e-6), 1.0)
                                    : step;
  };
  if (const std::optional<double> fixed = stage().timestep) {
    if (unstable_rate_ == 0 && std::min(*fixed, time_left) * rate > stable_cfl(*setup_.spectral))
      unstable_rate_ = rate;
    return dividing_evenly(*fixed);
  }
  double step = std::min({next_step_, max_step, stage().cfl / rate});
  if (!controls_error_ && std::isfinite(next_step_)) next_step_ = step * 1.2;
  if (!std::isfinite(time_left)) step = std::min(step, rate > 0 ? step : std::max(time_, 1.0));
  if (step < 1e-12 * time_) throw_unstable();
  step = dividing_evenly(step);
  if (!controls_error_) return step;
  // A pulse of force between two Runge-Kutta stages would leave no trace in the error estimate.
  const double resolution = (time_ + (std::isfinite(time_left) ? time_left : step)) / 4096;
  for (const TimeVaryingField& force : setup_.time_varying) {
    while (step > resolution && !force.is_smooth(time_, time_ + step, resolution)) step /= 2;
  }
  if (min_step_ == 0) min_step_ = 1e-9 * (time_ + step);
  return step;
}

bool StepSizeController::accepts(const spectral::TrialStep& trial) {
  const bool is_finite = std::isfinite(trial.error + trial.crossing_rate);
  if (stage().timestep) {
    if (!is_finite || (unstable_rate_ > 0 && trial.error > max_fixed_step_error)) throw_unstable();
    return true;
  }
  // The error of a step goes with its length to the power of the order plus one. All steps scale
  // with the CFL number, as far as that is stable.
  const double cfl_factor = std::min(stage().cfl, stable_cfl(*setup_.spectral)) / default_cfl;
  const double growth = !is_finite
                            ? 0
                            : std::min(cfl_factor * std::pow(step_error_tolerance / trial.error,
                                                             1.0 / (setup_.spectral->stages + 1)),
                                       2 * stage().cfl / (trial.crossing_rate * trial.length));
  const double proposal = trial.length * std::max(0.9 * growth, 0.1);
  // A step that was cut short to land on an output doesn't hold back the next.
  next_step_ =
      rounded_step(std::max(std::min(proposal, std::max(4 * trial.length, next_step_)), min_step_));
  if (growth < 1 && trial.length > min_step_) return false;
  forced_steps_ = growth < 1 ? forced_steps_ + 1 : 0;
  if (!is_finite || forced_steps_ > 1000) throw_unstable();
  return true;
}

void StepSizeController::throw_unstable() const {
  const double rate = unstable_rate_ > 0 ? unstable_rate_ : last_rate_;
  const std::string remedy =
      stage().timestep
          ? fmt::format("a 'timestep' of {} would work, or give 'cfl: {}' in its place",
                        setup_.deck.units.show(default_cfl / rate, Quantity::time, 2), default_cfl)
          : "lower the stage's 'cfl', or raise 'domain.cells'";
  throw InstabilityError(
      fmt::format("step {} of the stage: the flow has become unstable; {}", stage_steps_, remedy));
}

void StepSizeController::save(Archive& archive) const {
  archive.put("flow/stage_steps", Archive::Integers{stage_steps_});
  if (controls_error_) archive.put("flow/controls_error", Archive::Integers{1});
}

void StepSizeController::restore(const Archive& archive, int stage, double next_step,
                                 double unstable_rate) {
  stage_ = stage;
  stage_steps_ = driver::read_integer(archive, "flow/stage_steps");
  controls_error_ = archive.contains("flow/controls_error");
  time_ = driver::read_real(archive, "spectral/time");
  next_step_ = next_step;
  unstable_rate_ = unstable_rate;
}

}  // namespace roil::fluidsim
