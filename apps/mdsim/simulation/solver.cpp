#include "roil/mdsim/simulation/solver.hpp"

#include <utility>

#include "roil/md/minimizer.hpp"
#include "roil/md/state/archive_vectors.hpp"
#include "roil/md/state/deformation.hpp"
#include "roil/mdsim/features/outputs/green_kubo.hpp"
#include "roil/mdsim/features/stages/minimization.hpp"
#include "roil/mdsim/simulation/plan_report.hpp"

namespace roil::mdsim {
namespace {

/// The box's present edges, and then the unstrained ones.
constexpr const char* edges_entry = "mdsim/edges";
constexpr const char* unstrained_box_entry = "mdsim/unstrained_box";

Vec3d edges_of(const Box& box) { return {box.a.x, box.b.y, box.c.z}; }

/// Null unless the stage has a strain along one axis.
const md::Strain* find_strain(const md::Stage& stage) {
  const auto* dynamics = std::get_if<md::Dynamics>(&stage.method);
  return dynamics && dynamics->strain && !dynamics->strain->rates ? &*dynamics->strain : nullptr;
}

md::StrainTensor strain_between(const Box& from, const Box& to) {
  const auto [stretch, shear] = md::Deformation<double>::between(from, to).plus_identity(-1);
  return {stretch.x, stretch.y, stretch.z, shear.x, shear.y, shear.z};
}

}  // namespace

MolecularSolver::MolecularSolver(const Setup& setup, const LogLayout& log,
                                 const std::vector<OutputRequest>& outputs, Device& device)
    : setup_(setup), log_(log), outputs_(outputs), run_{device, setup.make_context(device)} {
  int axis = -1;
  for (const md::Stage& stage : setup.stages) {
    if (const md::Strain* strain = find_strain(stage)) axis = strain->axis;
    strained_axes_.push_back(axis);
  }
}

void MolecularSolver::begin_stage(int stage) {
  const md::Strain* strain = find_strain(setup_.stages[stage]);
  if (strain && unstrained_edges_[strain->axis] == 0)
    unstrained_edges_[strain->axis] = edges_of(*context().box())[strain->axis];
  const deck::Value& keys = setup_.stage_keys(stage);
  if (!unstrained_box_ && (keys.find("strain") || keys.find("deform")))
    unstrained_box_ = context().flips().undo(*context().box());
  run_.stage = stage;
  keys.blame([&] { context().begin(setup_.stages[stage], stage); });
}

app::Solver::Progress MolecularSolver::advance_within(app::Span limit,
                                                      const deck::Value& /*keys*/) {
  if (!is_minimizing()) return {{context().advance(limit.steps), 0}};
  const std::int64_t taken = md::minimize(context(), limit.steps);
  return {{taken, 0}, context().converged()};
}

std::optional<std::string> MolecularSolver::end_warning() {
  if (!is_minimizing()) return judge_green_kubo(setup_, run_.stage, context());
  return judge_minimization(setup_, run_.stage, context());
}

std::vector<double> MolecularSolver::observe() {
  Sample sample{.seen = context().observe(), .stage = run_.stage};
  sample.edges = edges_of(sample.seen.box);
  if (const int axis = strained_axes_[run_.stage]; axis >= 0)
    sample.strain = sample.edges[axis] / unstrained_edges_[axis] - 1;
  if (unstrained_box_)
    sample.strain_tensor = strain_between(*unstrained_box_, sample.seen.unflipped_box);
  return log_.row(sample);
}

std::unique_ptr<driver::Output> MolecularSolver::make_output(std::size_t index) {
  return outputs_[index].make(run_);
}

void MolecularSolver::checkpoint(app::State& state) {
  if (Archive* archive = state.saving()) {
    context().save(*archive);
    md::put_vectors(*archive, edges_entry,
                    {edges_of(context().box().value_or(Box{})), unstrained_edges_});
    if (unstrained_box_) {
      const auto [a, b, c] = *unstrained_box_;
      md::put_vectors(*archive, unstrained_box_entry, {a, b, c});
    }
    return;
  }
  run_.stage = state.stage();
  context().restore(*state.restoring(), setup_.stages[run_.stage], run_.stage);
  unstrained_edges_ = md::get_vectors(*state.restoring(), edges_entry, 2)[1];
  if (state.restoring()->contains(unstrained_box_entry)) {
    const std::vector<Vec3d> box = md::get_vectors(*state.restoring(), unstrained_box_entry, 3);
    unstrained_box_ = {box[0], box[1], box[2]};
  }
}

void MolecularSolver::describe(Report& report) const {
  report = describe_plan(run_.context->plan(), setup_.deck.units);
}

void MolecularSolver::swap_state(MolecularSolver& other) {
  std::swap(run_.context, other.run_.context);
  std::swap(run_.stage, other.run_.stage);
  std::swap(unstrained_edges_, other.unstrained_edges_);
  std::swap(unstrained_box_, other.unstrained_box_);
  for (MolecularSolver* solver : {this, &other}) solver->context().set_seed(solver->setup_.seed);
}

bool MolecularSolver::is_minimizing() const {
  return std::holds_alternative<md::Minimization>(setup_.stages[run_.stage].method);
}

}  // namespace roil::mdsim
