#include "roil/fluidsim/solvers/lattice_solver.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include <fmt/core.h>

#include "roil/driver/archive_scalars.hpp"
#include "roil/driver/time/clock.hpp"
#include "roil/fluidsim/solvers/instability.hpp"
#include "roil/fluidsim/solvers/steady_state.hpp"

namespace roil::fluidsim {
namespace {

using app::Span;

/// The time in which the slowest mode of diffusion decays by a factor e, or longer. `holds(face)`
/// says whether a face fixes the value.
template <class Holds>
double diffusion_time(const fluid::Grid& grid, double diffusivity, Holds holds) {
  const auto squared = [](int quarter_waves, int cells) {
    return std::pow(quarter_waves * std::numbers::pi / 2 / cells, 2);
  };
  double sum = 0;
  for (int axis = 0; axis < 3; ++axis)
    sum += squared(int{holds(2 * axis)} + int{holds(2 * axis + 1)}, grid.cells[axis]);
  if (sum == 0) sum = squared(1, std::max({grid.cells.x, grid.cells.y, grid.cells.z}));
  return 1 / (diffusivity * sum);
}

/// It watches the velocity, each scalar, and then each scalar's inflows.
Steadiness::Settings lattice_steadiness(const Setup& setup, const deck::Value& keys) {
  const lbm::Settings& flow = setup.flow;
  const double passage = setup.reference.length / setup.reference.velocity / setup.timestep;
  const double usual = std::max(10.0, passage * std::min(1.0, setup.reynolds()));
  const deck::Value* over = keys.find("over");
  const double noise = setup.storage == lbm::Storage::half     ? 1e-2
                       : setup.storage == lbm::Storage::single ? 4e-6
                                                               : 1e-13;
  Steadiness::Settings settings{
      &keys, {}, over ? static_cast<double>(setup.steps_in(*over)) : usual, usual, noise};
  settings.watched.push_back(
      {setup.reference_speed(), diffusion_time(flow.grid, flow.viscosity, [&](int face) {
         return flow.faces[face].type == lbm::Face::Type::wall ||
                flow.faces[face].type == lbm::Face::Type::inlet;
       })});
  for (const bool is_inflow : {false, true}) {
    for (const lbm::Scalar& scalar : flow.scalars) {
      const bool is_temperature =
          !is_inflow && setup.has_temperature() && &scalar == flow.scalars.data();
      const auto holds = [&](int face) { return scalar.on_faces[face].has_value(); };
      settings.watched.push_back({is_temperature ? setup.reference.temperature_difference : 0,
                                  diffusion_time(flow.grid, scalar.diffusivity, holds)});
    }
  }
  return settings;
}

class LatticeSolver : public app::Solver {
 public:
  LatticeSolver(const Setup& setup, const LogLayout& log, const std::vector<OutputRequest>& outputs,
                Device& device)
      : setup_(setup),
        log_(log),
        outputs_(outputs),
        engine_(lbm::Engine::create(device, setup.flow, setup.storage)),
        mean_interval_(setup.flow.keeps_means
                           ? setup.steps_in(setup.deck["output"]["means"]["every"])
                           : Span::endless) {}

  void begin_stage(int stage) override {
    enter(stage);
    explaining([&] {
      if (stage == 0) engine_->start();
      first_step_ = engine_->step();
      if (steadiness_) begin_watch();
      if (!setup_.flow.keeps_means) return;
      engine_->clear_means();
      engine_->add_to_means();
    });
  }

  Progress advance_within(Span limit, const deck::Value& /*stage*/) override {
    Progress done{{0, 0}};
    explaining([&] {
      while (done.taken.steps < limit.steps && !done.settled) {
        const std::int64_t before = stage_steps(), comparison = next_comparison();
        const std::int64_t steps =
            std::min({limit.steps - done.taken.steps, mean_interval_ - before % mean_interval_,
                      comparison - before});
        engine_->advance(steps);
        done.taken.steps += steps;
        if (stage_steps() % mean_interval_ == 0) engine_->add_to_means();
        if (stage_steps() != comparison) continue;
        steadiness_->note(static_cast<double>(comparison), measure_changes());
        done.settled = has_settled_ = is_steady();
      }
    });
    return done;
  }

  std::optional<std::string> end_warning() override {
    if (steadiness_ && !has_settled_) return steadiness_->warning();
    return warn_of_speed(setup_, top_speed_);
  }

  std::vector<double> observe() override {
    std::vector<double> row;
    explaining([&] {
      const lbm::Totals totals = engine_->totals();
      top_speed_ = std::max(top_speed_, totals.max_speed);
      require_foreseen_speed(setup_, totals.max_speed);
      row = log_.row(totals);
    });
    return row;
  }

  std::unique_ptr<driver::Output> make_output(std::size_t index) override {
    return outputs_[index].make(*engine_);
  }

  void checkpoint(app::State& state) override {
    state.saving() ? save(*state.saving()) : restore(*state.restoring(), state.stage());
  }

  void describe(Report& report) const override {
    report = describe_lattice(setup_);
    report["highest_mach"] = top_speed_ / sound_speed;
  }

 private:
  void save(Archive& archive) {
    explaining([&] { engine_->save(archive); });
    archive.put("flow/first_step", Archive::Integers{first_step_});
    archive.put("flow/top_speed", Archive::Reals{top_speed_});
    if (!setup_.is_legacy) archive.put(saved_timestep, Archive::Reals{setup_.timestep});
    if (!steadiness_) return;
    steadiness_->save(archive);
    if (!inflows_.empty()) archive.put("flow/inflows", inflows_);
  }

  void restore(const Archive& archive, int stage) {
    enter(stage);
    engine_->restore(archive);
    first_step_ = driver::read_integer(archive, "flow/first_step");
    top_speed_ = driver::read_real(archive, "flow/top_speed");
    if (archive.contains("flow/inflows")) inflows_ = archive.get<Archive::Reals>("flow/inflows");
    if (!steadiness_) return;
    if (!steadiness_->restore(archive)) begin_watch();
    has_settled_ = is_steady();
  }

  void enter(int stage) {
    stage_ = stage;
    has_settled_ = false;
    steadiness_.reset();
    if (const deck::Value* keys = setup_.deck["stages"].children[stage].find("until_steady"))
      steadiness_.emplace(lattice_steadiness(setup_, *keys));
  }

  std::int64_t stage_steps() const { return engine_->step() - first_step_; }

  template <class Action>
  void explaining(const Action& action) const {
    try {
      action();
    } catch (const lbm::BlowUp& blow_up) {
      throw InstabilityError(explain(setup_, blow_up));
    }
  }

  void begin_watch() {
    measure_changes();
    steadiness_->begin(static_cast<double>(stage_steps()));
  }

  std::int64_t next_comparison() const {
    return steadiness_ ? driver::nearest_steps(steadiness_->next_time(), 1) : Span::endless;
  }

  /// No flow is steady while its inlets and surfaces have yet to change.
  bool is_steady() const {
    const auto now = static_cast<double>(engine_->step());
    const double end =
        static_cast<double>(first_step_) + static_cast<double>(setup_.plans[stage_].length.steps);
    const double tolerance = steadiness_->tolerance();
    return steadiness_->remaining() <= tolerance && now >= setup_.flow.ramp_steps &&
           std::ranges::all_of(setup_.drives, [&](const Drive& drive) {
             return drive.largest_change(now, end) <= tolerance * setup_.reference_speed();
           });
  }

  /// Since the last call, in the order of `lattice_steadiness`.
  std::vector<flow::Change> measure_changes() {
    std::vector<flow::Change> changes = engine_->change();
    if (setup_.scalars.empty()) return changes;
    const lbm::Totals totals = engine_->totals();
    inflows_.resize(totals.budgets.size() * totals.budgets[0].inflows.size());
    auto earlier = inflows_.begin();
    const double cells = setup_.reference.length / setup_.domain.spacing;
    for (std::size_t k = 0; k < totals.budgets.size(); ++k) {
      // Inflows that die away are measured against conduction across the reference length.
      flow::Change found{0, changes[1 + k].size * setup_.flow.scalars[k].diffusivity *
                                std::pow(cells, setup_.domain.dimensions() - 2)};
      for (const double inflow : totals.budgets[k].inflows) {
        found.change = std::max(found.change, std::abs(inflow - std::exchange(*earlier++, inflow)));
        found.size = std::max(found.size, std::abs(inflow));
      }
      changes.push_back(found);
    }
    return changes;
  }

  const Setup& setup_;
  const LogLayout& log_;
  const std::vector<OutputRequest>& outputs_;
  std::unique_ptr<lbm::Engine> engine_;
  std::int64_t mean_interval_;
  int stage_ = 0;
  std::optional<Steadiness> steadiness_;
  bool has_settled_ = false;

  std::int64_t first_step_ = 0;  ///< Of the stage.
  double top_speed_ = 0;         ///< Of those in the log.
  /// Those of all scalars, at the last comparison.
  Archive::Reals inflows_;
};

}  // namespace

std::unique_ptr<app::Solver> make_solver(const Setup& setup, const LogLayout& log,
                                         const std::vector<OutputRequest>& outputs,
                                         Device& device) {
  return std::make_unique<LatticeSolver>(setup, log, outputs, device);
}

}  // namespace roil::fluidsim
