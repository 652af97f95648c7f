#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "roil/driver/detail/archive_scalars.hpp"
#include "roil/fluidsim/detail/spectral.hpp"

namespace roil::fluidsim {
namespace {

using driver::Span;

constexpr double endless = std::numeric_limits<double>::infinity();
constexpr double default_cfl = 0.5;
/// A flow that is set in motion begins with this share of its stage, and its steps then grow so.
constexpr double first_share = 1e-3, most_growth = 1.2;

/// The frequency of inertial and of internal waves, as the rate of crossing cells that it equals.
double wave_rate(const Setup& setup) {
  double frequency = 2 * norm(setup.spectral->rotation);
  if (setup.flow.buoyancy)
    frequency +=
        std::sqrt(norm(setup.flow.buoyancy->acceleration) * norm(setup.spectral->gradients[0]));
  return frequency * 2;
}

/// Whether a force or a source may take the flow far from where a step finds it.
bool is_driven(const Setup& setup) {
  return setup.spectral->forcing || setup.spectral->band.power > 0 || setup.flow.buoyancy ||
         norm(setup.flow.acceleration) > 0 ||
         std::ranges::any_of(setup.flow.scalars,
                             [](const flow::Scalar& scalar) { return scalar.source != nullptr; });
}

class SpectralSolver : public driver::Solver {
 public:
  SpectralSolver(const Setup& setup, const std::vector<OutputRequest>& outputs, Device& device)
      : setup_(setup),
        outputs_(outputs),
        engine_(spectral::Engine::create(device, setup.flow, *setup.spectral)) {}

  void begin(int stage) override {
    stage_ = stage;
    stage_steps_ = 0;
    stage_time_ = last_mean_ = unstable_rate_ = 0;
    least_resolution_ = endless;
    if (stage == 0) start();
    if (!setup_.flow.keeps_means) return;
    engine_->clear_means();
    engine_->add_to_means();
  }

  /// One step a call, so that the driver's sum of times rounds alike however a run is split.
  Progress advance(Span limit) override {
    const double length = engine_->step([&](double rate) { return choose_step(rate, limit.time); });
    ++stage_steps_;
    stage_time_ += length;
    if (setup_.flow.keeps_means && mean_is_due()) {
      engine_->add_to_means();
      last_mean_ = stage_time_;
    }
    return {{1, length}};
  }

  std::optional<std::string> end_warning() override {
    if (unstable_rate_ > 0) {
      return keys()["timestep"].located(
          "is beyond the limit of stability, so the result is doubtful; " + remedy());
    }
    if (least_resolution_ >= 1 || setup_.spectral->hyperviscosity > 0) return std::nullopt;
    return setup_.deck["domain"]["cells"].located(
        fmt::format("the smallest eddies were not resolved: the highest wavenumber times "
                    "Kolmogorov's length fell to {:.2f}; "
                    "take at least {:.0f}% more cells along each axis",
                    least_resolution_, std::ceil(100 / least_resolution_ - 100)));
  }

  std::vector<double> observe() override {
    const spectral::Totals totals = engine_->totals();
    if (!std::isfinite(totals.kinetic_energy + totals.max_speed)) blow_up();
    if (const double now = resolution_of(setup_, totals); now > 0)
      least_resolution_ = std::min(least_resolution_, now);
    return spectral_row(setup_, totals);
  }

  std::unique_ptr<driver::Output> make_output(std::size_t index) override {
    return outputs_[index].make(*engine_);
  }

  void save(Archive& archive) override {
    engine_->save(archive);
    archive.put("flow/stage_steps", Archive::Integers{stage_steps_});
    archive.put("flow/pace", Archive::Reals{stage_time_, last_mean_, longest_, unstable_rate_,
                                            least_resolution_});
  }

  void restore(const Archive& archive, int stage) override {
    stage_ = stage;
    engine_->restore(archive);
    stage_steps_ = driver::read_integer(archive, "flow/stage_steps");
    const auto& pace = archive.get<Archive::Reals>("flow/pace", 5);
    stage_time_ = pace[0], last_mean_ = pace[1], longest_ = pace[2], unstable_rate_ = pace[3],
    least_resolution_ = pace[4];
  }

  Report describe() const override {
    Report report;
    report["timestep"] = Report::measure(last_step_, Quantity::time, setup_.deck.units);
    return report;
  }

 private:
  const deck::Value& keys() const { return setup_.deck["stages"].children[stage_]; }

  void start() {
    const deck::Value* forcing = setup_.deck.root.find("forcing");
    (forcing ? *forcing : setup_.deck.root).blame([&] { engine_->start(); });
    if (!is_driven(setup_)) return;
    const double duration = setup_.plans[0].length.time;
    longest_ = first_share * (std::isfinite(duration) ? duration : 1);
  }

  bool mean_is_due() const {
    const deck::Value& every = setup_.deck["output"]["means"]["every"];
    if (every.interval_type == deck::IntervalType::steps) return stage_steps_ % every.integer == 0;
    return stage_time_ - last_mean_ >= every.number * (1 - 1e-9);
  }

  /// Equal steps that end at `left`.
  double choose_step(double rate, double left) {
    if (!std::isfinite(rate) || (unstable_rate_ > 0 && rate > 10 * unstable_rate_)) blow_up();
    rate = last_rate_ = rate + wave_rate(setup_);
    double step = 0;
    if (const deck::Value* fixed = keys().find("timestep")) {
      step = fixed->number;
      if (unstable_rate_ == 0 && std::min(step, left) * rate > stable_cfl(*setup_.spectral))
        unstable_rate_ = rate;
    } else {
      const deck::Value* cfl = keys().find("cfl");
      step = std::min(longest_, (cfl ? cfl->number : default_cfl) / rate);
      if (is_driven(setup_)) longest_ = step * most_growth;
      // Where nothing moves, any step is exact.
      if (std::isinf(step)) step = std::isfinite(left) ? left : 1;
      if (step < 1e-12 * stage_time_) blow_up();
    }
    if (std::isfinite(left)) step = left / std::max(std::ceil(left / step - 1e-6), 1.0);
    return last_step_ = step;
  }

  std::string remedy() const {
    if (!keys().find("timestep")) return "lower the stage's 'cfl', or raise 'domain.cells'";
    const double rate = unstable_rate_ > 0 ? unstable_rate_ : last_rate_;
    return fmt::format("a 'timestep' of {} would work, or give 'cfl: {}' in its place",
                       setup_.deck.units.show(default_cfl / rate, Quantity::time, 2), default_cfl);
  }

  [[noreturn]] void blow_up() const {
    throw InstabilityError(fmt::format("step {} of the stage: the flow has become unstable; {}",
                                       stage_steps_, remedy()));
  }

  const Setup& setup_;
  const std::vector<OutputRequest>& outputs_;
  std::unique_ptr<spectral::Engine> engine_;
  int stage_ = 0;
  std::int64_t stage_steps_ = 0;
  double stage_time_ = 0, last_mean_ = 0;
  double longest_ = endless, last_step_ = 0, last_rate_ = 0;
  /// The rate of crossing cells at which a fixed step first went beyond its limit, or zero.
  double unstable_rate_ = 0;
  double least_resolution_ = endless;
};

}  // namespace

std::unique_ptr<driver::Solver> make_spectral_solver(const Setup& setup,
                                                     const std::vector<OutputRequest>& outputs,
                                                     Device& device) {
  return std::make_unique<SpectralSolver>(setup, outputs, device);
}

}  // namespace roil::fluidsim
