#include "roil/mdsim/simulation/solver.hpp"

#include <algorithm>
#include <cmath>

#include "roil/mdsim/features/stages/minimization.hpp"
#include "roil/mdsim/simulation/plan_report.hpp"

namespace roil::mdsim {
namespace {

Vec3d edges_of(const Box& box) { return {box.a.x, box.b.y, box.c.z}; }

/// Whether a stage changes the ratios of the box's edges.
bool reshapes_box(const md::Stage& stage) {
  const auto reshapes = [](const md::BoxPressure& box) { return box.group != std::array{0, 0, 0}; };
  if (const auto* dynamics = std::get_if<md::Dynamics>(&stage.method)) {
    return dynamics->strain || (dynamics->barostat && reshapes(dynamics->barostat->pressure));
  }
  const auto& pressure = std::get<md::Minimization>(stage.method).pressure;
  return pressure && reshapes(*pressure);
}

class MolecularSolver : public app::Solver {
 public:
  MolecularSolver(const Setup& setup, const LogLayout& log,
                  const std::vector<OutputRequest>& outputs, Device& device)
      : setup_(setup),
        log_(log),
        outputs_(outputs),
        run_{device, setup.make_engine(device)},
        shape_(edges_of(setup.system.frame.box.value_or(Box{}))) {
    int axis = -1;
    for (int stage = 0; stage < std::ssize(setup.stages); ++stage) {
      if (const md::Strain* strain = strain_of(stage)) axis = strain->axis;
      strained_axes_.push_back(axis);
    }
  }

  void begin_stage(int stage) override {
    if (stage > 0 && reshapes_box(setup_.stages[stage - 1])) shape_ = measure_edges();
    if (const md::Strain* strain = strain_of(stage); strain && unstrained_[strain->axis] == 0) {
      unstrained_[strain->axis] = measure_edges()[strain->axis];
    }
    run_.stage = stage;
    setup_.deck["stages"].children[stage].blame(
        [&] { run_.engine->begin(setup_.stages[stage], stage); });
  }

  Progress advance_within(app::Span limit, const deck::Value& /*stage*/) override {
    const std::int64_t taken = run_.engine->advance(limit.steps);
    return {{taken, 0}, minimization() && (taken < limit.steps || run_.engine->converged())};
  }

  std::optional<std::string> end_warning() override {
    if (!minimization()) return std::nullopt;
    return judge_minimization(setup_, run_.stage, *run_.engine);
  }

  std::vector<double> observe() override {
    Sample sample{.seen = run_.engine->observe(), .stage = run_.stage};
    sample.edges = reshapes_box(setup_.stages[run_.stage])
                       ? measure_edges()
                       : shape_ * std::cbrt(sample.seen.volume / (shape_.x * shape_.y * shape_.z));
    if (const int axis = strained_axes_[run_.stage]; axis >= 0)
      sample.strain = sample.edges[axis] / unstrained_[axis] - 1;
    return log_.row(sample);
  }

  std::unique_ptr<driver::Output> make_output(std::size_t index) override {
    return outputs_[index].make(run_);
  }

  void checkpoint(app::State& state) override {
    state.saving() ? save(*state.saving()) : restore(*state.restoring(), state.stage());
  }

  void describe(Report& report) const override {
    report = describe_plan(run_.engine->plan(), setup_.deck.units);
  }

 private:
  static constexpr const char* edges_name = "mdsim/edges";

  void save(Archive& archive) {
    run_.engine->save(archive);
    archive.put(edges_name, Archive::Reals{shape_.x, shape_.y, shape_.z, unstrained_.x,
                                           unstrained_.y, unstrained_.z});
  }

  void restore(const Archive& archive, int stage) {
    run_.stage = stage;
    run_.engine->restore(archive, setup_.stages[stage], stage);
    const auto& edges = archive.get<Archive::Reals>(edges_name, 6);
    shape_ = {edges[0], edges[1], edges[2]};
    unstrained_ = {edges[3], edges[4], edges[5]};
  }

  /// Null in a stage of dynamics.
  const md::Minimization* minimization() const {
    return std::get_if<md::Minimization>(&setup_.stages[run_.stage].method);
  }

  const md::Strain* strain_of(int stage) const {
    const auto* dynamics = std::get_if<md::Dynamics>(&setup_.stages[stage].method);
    return dynamics && dynamics->strain ? &*dynamics->strain : nullptr;
  }

  /// It copies a whole frame, so stages that keep the box's shape go by its volume.
  Vec3d measure_edges() const { return edges_of(*run_.engine->capture(false)().box); }

  const Setup& setup_;
  const LogLayout& log_;
  const std::vector<OutputRequest>& outputs_;
  Running run_;
  /// The edges after the last stage that changed their ratios.
  Vec3d shape_;
  /// Each edge as it was before it was first strained, or zero.
  Vec3d unstrained_{};
  /// For each stage, the axis that was strained last by then, or -1.
  std::vector<int> strained_axes_;
};

}  // namespace

std::unique_ptr<app::Solver> make_solver(const Setup& setup, const LogLayout& log,
                                         const std::vector<OutputRequest>& outputs,
                                         Device& device) {
  return std::make_unique<MolecularSolver>(setup, log, outputs, device);
}

}  // namespace roil::mdsim
