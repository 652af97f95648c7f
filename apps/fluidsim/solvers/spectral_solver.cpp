#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "roil/driver/archive_scalars.hpp"
#include "roil/fluidsim/solvers/steady_state.hpp"
#include "roil/fluidsim/solvers/step_size_control.hpp"

namespace roil::fluidsim {
namespace {

using app::Span;

constexpr double endless = std::numeric_limits<double>::infinity();

/// It watches the velocity, and then each scalar.
Steadiness::Settings spectral_steadiness(const Setup& setup, const deck::Value& keys) {
  const spectral::Modes modes = modes_of(setup);
  double lowest = modes.fundamental.x;
  for (int axis = 1; axis < setup.domain.dimensions(); ++axis)
    lowest = std::min(lowest, modes.fundamental[axis]);
  const auto decay_time = [&](double diffusivity) { return 1 / (diffusivity * lowest * lowest); };
  const deck::Value *reference = setup.deck.root.find("reference"), *over = keys.find("over");
  const double speed = reference ? (*reference)["velocity"].number / setup.velocity_unit() : 0;
  const double viscous = decay_time(setup.flow.viscosity), usual = viscous / 4;
  // The error of the steps changes a little with their length.
  const double noise = setup.spectral->is_double ? 20 * StepControl::tolerance : 4e-6;
  Steadiness::Settings settings{&keys, {{speed, viscous}}, usual, usual, noise};
  if (over) settings.interval = over->interval_type == deck::IntervalType::time ? over->number : 0;
  for (const flow::Scalar& scalar : setup.flow.scalars)
    settings.watched.push_back({0, decay_time(scalar.diffusivity)});
  return settings;
}

class SpectralSolver : public app::Solver {
 public:
  SpectralSolver(const Setup& setup, const std::vector<OutputRequest>& outputs, Device& device)
      : setup_(setup),
        outputs_(outputs),
        engine_(spectral::Engine::create(device, setup.flow, *setup.spectral)),
        steps_(setup) {}

  void begin_stage(int stage) override {
    enter(stage);
    steps_.begin(stage);
    stage_time_ = last_mean_ = mean_weight_ = 0;
    least_resolution_ = endless;
    const deck::Value* forcing = setup_.deck.root.find("forcing");
    if (stage == 0) (forcing ? *forcing : setup_.deck.root).blame([&] { engine_->start(); });
    if (steadiness_) engine_->change();
    if (!setup_.flow.keeps_means) return;
    engine_->clear_means();
    engine_->add_to_means(1);
  }

  /// One step a call, so that the driver's sum of times rounds alike however a run is split.
  Progress advance_within(Span limit, const deck::Value& /*stage*/) override {
    // Where little moves, steps would leap over the comparisons.
    const double longest = steadiness_ ? steadiness_->next_interval() : 0;
    const double length = steps_.step(*engine_, limit.time, longest > 0 ? longest : endless);
    stage_time_ += length;
    if (setup_.flow.keeps_means && mean_is_due()) add_to_means();
    if (comparison_is_due()) {
      steadiness_->note(stage_time_, engine_->change());
      has_settled_ = is_steady();
    }
    return {{1, length}, has_settled_};
  }

  std::optional<std::string> end_warning() override {
    if (least_resolution_ >= 1 || setup_.spectral->hyperviscosity > 0) {
      return steadiness_ && !has_settled_ ? std::optional(steadiness_->warning()) : std::nullopt;
    }
    return setup_.deck["domain"]["cells"].located(
        fmt::format("the smallest eddies were not resolved: the highest wavenumber times "
                    "Kolmogorov's length fell to {:.2f}; "
                    "take at least {:.0f}% more cells along each axis",
                    least_resolution_, std::ceil(100 / least_resolution_ - 100)));
  }

  std::vector<double> observe() override {
    const spectral::Totals totals = engine_->totals();
    if (!std::isfinite(totals.kinetic_energy + totals.max_speed)) steps_.blow_up();
    if (const double now = resolution_of(setup_, totals); now > 0)
      least_resolution_ = std::min(least_resolution_, now);
    return spectral_row(setup_, totals);
  }

  std::unique_ptr<driver::Output> make_output(std::size_t index) override {
    return outputs_[index].make(*engine_);
  }

  void checkpoint(app::State& state) override {
    state.saving() ? save(*state.saving()) : restore(*state.restoring(), state.stage());
  }

  void describe(Report& report) const override {
    report["timestep"] = Report::measure(steps_.last_step(), Quantity::time, setup_.deck.units);
  }

 private:
  void save(Archive& archive) {
    engine_->save(archive);
    steps_.save(archive);
    archive.put("flow/pace", Archive::Reals{stage_time_, last_mean_, steps_.next_step(),
                                            steps_.unstable_rate(), least_resolution_});
    archive.put("flow/mean_weight", Archive::Reals{mean_weight_});
    if (steadiness_) steadiness_->save(archive);
  }

  void restore(const Archive& archive, int stage) {
    enter(stage);
    engine_->restore(archive);
    const auto& pace = archive.get<Archive::Reals>("flow/pace", 5);
    stage_time_ = pace[0], last_mean_ = pace[1], least_resolution_ = pace[4];
    steps_.restore(archive, stage, pace[2], pace[3]);
    mean_weight_ = archive.contains("flow/mean_weight")
                       ? driver::read_real(archive, "flow/mean_weight")
                       : static_cast<double>(driver::read_integer(archive, "spectral/samples"));
    has_settled_ = steadiness_ && steadiness_->restore(archive) && is_steady();
  }

  void enter(int stage) {
    stage_ = stage;
    has_settled_ = false;
    steadiness_.reset();
    steady_keys_ = setup_.deck["stages"].children[stage].find("until_steady");
    if (steady_keys_) steadiness_.emplace(spectral_steadiness(setup_, *steady_keys_));
  }

  bool mean_is_due() const {
    const deck::Value& every = setup_.deck["output"]["means"]["every"];
    if (every.interval_type == deck::IntervalType::steps)
      return steps_.stage_steps() % every.integer == 0;
    return stage_time_ - last_mean_ >= every.number * (1 - 1e-9);
  }

  /// Steps vary, so a sample counts for the time since the one before. The first counts as much as
  /// the second.
  void add_to_means() {
    const double weight = steps_.controls_error() ? stage_time_ - last_mean_ : 1;
    mean_weight_ = (mean_weight_ > 0 ? mean_weight_ : weight) + weight;
    engine_->add_to_means(weight / mean_weight_);
    last_mean_ = stage_time_;
  }

  bool comparison_is_due() const {
    if (!steadiness_ || stage_time_ < steadiness_->next_time() * (1 - 1e-9)) return false;
    const deck::Value* over = steady_keys_->find("over");
    return !over || over->interval_type != deck::IntervalType::steps ||
           steps_.stage_steps() % over->integer == 0;
  }

  /// No flow is steady while its force has yet to change.
  bool is_steady() const {
    const double now = steps_.time(), left = setup_.plans[stage_].length.time - stage_time_;
    const double end = now + (std::isfinite(left) ? left : stage_time_);
    const double tolerance = steadiness_->tolerance();
    return steadiness_->remaining() <= tolerance &&
           std::ranges::all_of(setup_.drives, [&](const Drive& force) {
             return force.largest_change(now, end) <=
                    tolerance * std::max(force.size(now), force.size(0));
           });
  }

  const Setup& setup_;
  const std::vector<OutputRequest>& outputs_;
  std::unique_ptr<spectral::Engine> engine_;
  StepControl steps_;
  int stage_ = 0;
  const deck::Value* steady_keys_ = nullptr;
  std::optional<Steadiness> steadiness_;
  bool has_settled_ = false;
  double stage_time_ = 0, last_mean_ = 0, mean_weight_ = 0;
  double least_resolution_ = endless;
};

}  // namespace

std::unique_ptr<app::Solver> make_spectral_solver(const Setup& setup,
                                                  const std::vector<OutputRequest>& outputs,
                                                  Device& device) {
  return std::make_unique<SpectralSolver>(setup, outputs, device);
}

}  // namespace roil::fluidsim
