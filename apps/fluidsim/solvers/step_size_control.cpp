#include "roil/fluidsim/solvers/step_size_control.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include <fmt/core.h>

#include "roil/driver/archive_scalars.hpp"

namespace roil::fluidsim {
namespace {

constexpr double default_cfl = 0.5;
/// Beyond its limit of stability, a fixed step may go on while its error is below this.
constexpr double most_fixed_error = 1e-3;

/// The frequency of inertial and of internal waves, as the rate of crossing cells that it equals.
double wave_rate(const Setup& setup) {
  double frequency = 2 * norm(setup.spectral->rotation);
  if (setup.flow.buoyancy)
    frequency +=
        std::sqrt(norm(setup.flow.buoyancy->acceleration) * norm(setup.spectral->gradients[0]));
  return frequency * 2;
}

/// Down to a power of 2^(1/8), so that rounding, which differs between devices, seldom changes a
/// step.
double rounded_step(double step) { return std::exp2(std::floor(8 * std::log2(step)) / 8); }

}  // namespace

void StepControl::begin(int stage) {
  stage_ = stage;
  stage_steps_ = 0;
  unstable_rate_ = 0;
}

double StepControl::step(spectral::Engine& engine, double left, double longest) {
  // The estimate costs a few percent, and a fixed step needs it only once it may be unstable.
  const bool is_judged =
      keys().find("timestep") ? stage_steps_ == 0 || unstable_rate_ > 0 : controls_error_;
  std::function<bool(const spectral::TrialStep&)> judge;
  if (is_judged) judge = [this](const spectral::TrialStep& trial) { return accepts(trial); };
  shortest_ = 0;
  do {
    last_step_ = engine.step([&](double rate) { return choose(rate, left, longest); }, judge);
  } while (last_step_ == 0);
  ++stage_steps_;
  time_ += last_step_;
  return last_step_;
}

double StepControl::cfl() const {
  const deck::Value* given = keys().find("cfl");
  return given ? given->number : default_cfl;
}

double StepControl::choose(double rate, double left, double longest) {
  if (!std::isfinite(rate) || (unstable_rate_ > 0 && rate > 10 * unstable_rate_)) blow_up();
  rate = last_rate_ = rate + wave_rate(setup_);
  const auto landing = [&](double step) {
    return std::isfinite(left) ? left / std::max(std::ceil(left / step - 1e-6), 1.0) : step;
  };
  if (const deck::Value* fixed = keys().find("timestep")) {
    if (unstable_rate_ == 0 && std::min(fixed->number, left) * rate > stable_cfl(*setup_.spectral))
      unstable_rate_ = rate;
    return landing(fixed->number);
  }
  double step = std::min({next_step_, longest, cfl() / rate});
  if (!controls_error_ && std::isfinite(next_step_)) next_step_ = step * 1.2;
  if (!std::isfinite(left)) step = std::min(step, rate > 0 ? step : std::max(time_, 1.0));
  if (step < 1e-12 * time_) blow_up();
  step = landing(step);
  if (!controls_error_) return step;
  // A pulse that falls between the stages would leave no trace in the estimate.
  const double resolution = (time_ + (std::isfinite(left) ? left : step)) / 4096;
  for (const Drive& force : setup_.drives) {
    while (step > resolution && !force.is_smooth(time_, time_ + step, resolution)) step /= 2;
  }
  if (shortest_ == 0) shortest_ = 1e-9 * (time_ + step);
  return step;
}

bool StepControl::accepts(const spectral::TrialStep& trial) {
  const bool is_finite = std::isfinite(trial.error + trial.crossing_rate);
  if (keys().find("timestep")) {
    if (!is_finite || (unstable_rate_ > 0 && trial.error > most_fixed_error)) blow_up();
    return true;
  }
  // The error of a step goes with its length to the power of the order plus one. All steps scale
  // with the CFL number, as far as that is stable.
  const double caution = std::min(cfl(), stable_cfl(*setup_.spectral)) / default_cfl;
  const double room = !is_finite ? 0
                                 : std::min(caution * std::pow(tolerance / trial.error,
                                                               1.0 / (setup_.spectral->stages + 1)),
                                            2 * cfl() / (trial.crossing_rate * trial.length));
  const double proposal = trial.length * std::max(0.9 * room, 0.1);
  // A step that was cut short to land on an output doesn't hold back the next.
  next_step_ =
      rounded_step(std::max(std::min(proposal, std::max(4 * trial.length, next_step_)), shortest_));
  if (room < 1 && trial.length > shortest_) return false;
  shortest_steps_ = room < 1 ? shortest_steps_ + 1 : 0;
  if (!is_finite || shortest_steps_ > 1000) blow_up();
  return true;
}

void StepControl::blow_up() const {
  const double rate = unstable_rate_ > 0 ? unstable_rate_ : last_rate_;
  const std::string remedy =
      keys().find("timestep")
          ? fmt::format("a 'timestep' of {} would work, or give 'cfl: {}' in its place",
                        setup_.deck.units.show(default_cfl / rate, Quantity::time, 2), default_cfl)
          : "lower the stage's 'cfl', or raise 'domain.cells'";
  throw InstabilityError(
      fmt::format("step {} of the stage: the flow has become unstable; {}", stage_steps_, remedy));
}

void StepControl::save(Archive& archive) const {
  archive.put("flow/stage_steps", Archive::Integers{stage_steps_});
  if (controls_error_) archive.put("flow/controls_error", Archive::Integers{1});
}

void StepControl::restore(const Archive& archive, int stage, double next_step,
                          double unstable_rate) {
  stage_ = stage;
  stage_steps_ = driver::read_integer(archive, "flow/stage_steps");
  controls_error_ = archive.contains("flow/controls_error");
  time_ = driver::read_real(archive, "spectral/time");
  next_step_ = next_step;
  unstable_rate_ = unstable_rate;
}

}  // namespace roil::fluidsim
