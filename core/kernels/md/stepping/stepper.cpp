#include "roil/md/stepping/stepper.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "roil/md/stepping/coordinate_range.hpp"
#include "roil/md/system/instability.hpp"

namespace roil::md {
namespace {

constexpr int longest_segment = 20;

std::int64_t next_multiple(std::int64_t step, int interval) {
  return (step / interval + 1) * interval;
}

}  // namespace

template <class Real>
Stepper<Real>::Stepper(Stream& stream, const System& system, const Integrator& integrator,
                       const Layout& layout, const State& state)
    : stream_(stream),
      system_(system),
      integrator_(integrator),
      layout_(layout),
      anchors_(state.anchors),
      motion_(state.motion),
      plan_(choose_plan()),
      device_(stream, system, layout, state, plan_.limits),
      force_field_(stream, system, layout, state.anchors,
                   integrator.minimizer() ? integrator.minimizer()->soft_core : 0),
      step_(state.step),
      built_step_(state.lists ? state.lists->built_step : state.step),
      prune_due_(!state.lists || state.lists->pruned.empty()),
      converged_(state.converged) {}

template <class Real>
PairListParameters Stepper<Real>::choose_plan() const {
  return integrator_.minimizer() ? layout_.planner.exact_plan() : layout_.planner.plan(motion_);
}

template <class Real>
std::int64_t Stepper<Real>::advance(std::int64_t steps) {
  const std::int64_t start = step_;
  while (step_ - start < steps && !converged_ && !outgrown_) {
    const std::int64_t next_rebuild = next_multiple(step_, plan_.rebuild_interval);
    const std::int64_t end = step_ + std::min(steps - (step_ - start), next_rebuild - step_);
    const bool whole_interval = end == next_rebuild && end - built_step_ == plan_.rebuild_interval;
    enqueue_until(end, whole_interval);

    const Control<Real> control = device_.fetch();
    step_ = control.clock.step;
    const bool halted = control.clock.halted(0);
    if (halted) recover(control);
    if (!halted && whole_interval) learn(control);
    if (halted || step_ == next_rebuild) rebuild(control);
    if (step_ == next_rebuild || (control.clock.reasons & Clock::box_shrank)) {
      outgrown_ = layout_.outgrown_by(control.cell.box) || control.strays > system_.atoms() / 4;
    }
  }
  return step_ - start;
}

template <class Real>
void Stepper<Real>::enqueue_until(std::int64_t end, bool whole_interval) {
  for (std::int64_t step = step_; step < end;) {
    const std::int64_t next_prune = next_multiple(step, plan_.prune_interval);
    const std::int64_t stop = std::min({end, next_prune, next_multiple(step, longest_segment)});
    Segment segment{static_cast<int>(stop - step), prune_due_, whole_interval && stop == end, 0};
    for (int offset = 0; offset < segment.steps; ++offset) {
      if (integrator_.is_coupled(step + offset)) segment.coupled |= 1U << offset;
    }
    const auto work = [this, segment] { enqueue(segment); };
    segments_.try_emplace(segment, stream_, work).first->second.launch();
    step = stop;
    prune_due_ = step == next_prune;
  }
}

template <class Real>
void Stepper<Real>::enqueue(Segment segment) {
  for (int offset = 0; offset < segment.steps; ++offset) {
    const StepTask<Real> task = device_.task(offset);
    const bool coupled = (segment.coupled >> offset & 1) != 0;
    const ForceTask<Real> forces = device_.force_task(offset, integrator_.tally(coupled));
    force_field_.add_forces(forces, device_.list(), segment.prune && offset == 0);
    device_.check_forces(offset);
    if (segment.measures && offset + 1 == segment.steps) device_.audit_forces();
    integrator_.step(stream_, task, coupled);
    force_field_.place_sites(forces);
  }
  if (segment.measures)
    device_.list().measure_motion(stream_, device_.task().atoms, device_.task().control);
  device_.tick(segment.steps);
}

template <class Real>
void Stepper<Real>::learn(const Control<Real>& control) {
  motion_ = layout_.planner.update_statistics(motion_, plan_, control.displacements,
                                              control.farthest_inner.value(),
                                              control.farthest_outer.value());
  motion_.mean_square_force = control.audit.squares / system_.atoms();
  // Forces in fixed point get finer steps while they use little of their range.
  const double load = control.audit.load.value();
  if (load > 0 && load < device_.force_capacity() / 32) {
    device_.set_force_capacity(device_.force_capacity() / 4);
    forget_graphs();
  }
}

template <class Real>
void Stepper<Real>::forget_graphs() {
  segments_.clear();
  rebuild_graph_.reset();
}

template <class Real>
void Stepper<Real>::recover(const Control<Real>& control) {
  const Clock& clock = control.clock;
  if (clock.reasons & Clock::bond_broke) {
    throw blame_bond(system_, step_, clock.broken_bond.index(),
                     std::sqrt(clock.broken_bond.value()));
  }
  if (clock.reasons & Clock::mesh_overflow) throw blame_mesh(step_);
  if (clock.reasons & Clock::unstable) {
    throw blame_atom(system_, state().frame, step_, clock.culprit.index(),
                     "would move too far for one step");
  }
  if (clock.reasons & Clock::box_too_small)
    throw blame_box(system_, step_, integrator_.least_height());
  if (clock.reasons & Clock::list_full) {
    device_.list().grow(stream_, control);
    forget_graphs();
  }
  if (clock.reasons & Clock::force_overflow) {
    // Forces that are not finite overflow any range. In floating point, the update names the atom.
    const double wider = 8 * device_.force_capacity();
    device_.set_force_capacity(wider < 1e30 ? wider : 0);
    forget_graphs();
  }
  converged_ |= (clock.reasons & Clock::converged) != 0;
  motion_ = VerletBufferTuner::update_after_halt(motion_, plan_, clock.reasons);
}

template <class Real>
void Stepper<Real>::rebuild(Control<Real> control) {
  plan_ = choose_plan();
  device_.send({.clock = {step_},
                .limits = plan_.limits,
                .descent = control.descent,
                .chain = control.chain,
                .cell = control.cell});
  if (!rebuild_graph_) rebuild_graph_.emplace(stream_, [this] { device_.rebuild(); });
  rebuild_graph_->launch();
  built_step_ = step_;
  prune_due_ = true;
}

template <class Real>
Control<Real> Stepper<Real>::evaluate(Buffer<Share>* shares) {
  for (;;) {
    // A prune that is due stays due. The step repeats it, with the same result.
    if (shares) shares->clear(stream_);
    force_field_.add_forces(
        device_.force_task(0, Tally::everything, shares ? shares->data() : nullptr), device_.list(),
        prune_due_);
    device_.check_forces(0);
    measure(stream_, device_.task(), integrator_.timing(), true);
    const Control<Real> control = device_.fetch();
    if (!control.clock.halted(0)) {
      Control<Real> cleared = control;
      cleared.clear_sums();
      device_.send(cleared);
      return control;
    }
    recover(control);
    rebuild(control);
  }
}

template <class Real>
Observables Stepper<Real>::observe() {
  Control<Real> control = evaluate();
  device_.clear_forces();
  if (control.far_atoms > 0) {
    if (const auto cause = find_out_of_reach<Real>(system_, layout_.basis, state().frame))
      throw blame_reach(step_, *cause);
  }

  KineticSums& kinetic = control.kinetic;
  // The minimiser's velocities are no physical ones.
  if (integrator_.minimizer()) kinetic = {.internal_virial = kinetic.internal_virial};

  const Thermodynamics& thermodynamics = integrator_.thermodynamics();
  Observables result{.kinetic_energy = thermodynamics.kinetic_energy(kinetic),
                     .degrees_of_freedom = thermodynamics.degrees_of_freedom,
                     .max_force = control.largest_force.value(),
                     .max_force_atom = control.largest_force.index()};
  for (const PotentialSums& branch : control.potential) {
    for (int k = 0; k < term::count; ++k) result.energy[k] += branch.energy[k];
  }
  result.restraint_values = force_field_.restraint_values();
  result.energy[term::coulomb] += force_field_.constant_energy();
  if (result.degrees_of_freedom > 0) {
    result.temperature =
        2 * result.kinetic_energy / (result.degrees_of_freedom * system_.topology.boltzmann);
  }
  if (!system_.vacuum()) {
    const double volume = result.volume = control.cell.box.volume();
    const Symmetric<double> pressure = thermodynamics.pressure(control.virial(), kinetic, volume);
    result.dispersion_correction = thermodynamics.dispersion.energy / volume;
    result.pressure = pressure.trace() / 3;
    result.pressure_tensor = to_tensor(pressure);
    result.virial_pressure = to_tensor(Thermodynamics{}.pressure(
        control.virial(), {.internal_virial = kinetic.internal_virial}, volume));
  }

  const double rest = kinetic.kinetic_energy + result.pressure + result.max_force;
  if (!std::isfinite(std::accumulate(result.energy.begin(), result.energy.end(), rest))) {
    throw blame_atom(system_, state().frame, step_, result.max_force_atom,
                     "feels a force that is too large to follow");
  }
  return result;
}

template <class Real>
std::vector<Vec3d> Stepper<Real>::forces() {
  evaluate();
  VirtualSites<Real>(stream_, system_.groups.water_sites)
      .spread_forces(stream_, device_.force_task(0, Tally::nothing));
  std::vector<Vec3d> forces = device_.download_forces();
  device_.clear_forces();
  return forces;
}

template <class Real>
AtomShares Stepper<Real>::atom_shares() {
  Buffer<Share> shares(stream_, layout_.slots);
  evaluate(&shares);
  device_.clear_forces();
  return device_.download_shares(shares, !integrator_.minimizer());
}

template <class Real>
void Stepper<Real>::adopt_velocities(double timestep) {
  evaluate();
  change_timestep(stream_, device_.task(), timestep, integrator_.timestep());
  device_.clear_forces();
}

template <class Real>
std::vector<Vec3d> Stepper<Real>::velocities_on_step() {
  if (!system_.dynamics()) return std::vector<Vec3d>(system_.atoms());
  Buffer<Vec3d> by_id(stream_, system_.atoms());
  by_id.clear(stream_);
  evaluate();
  gather_velocities_on_step(stream_, device_.task(), integrator_.timestep(), by_id.data());
  device_.clear_forces();
  return by_id.download(stream_);
}

template <class Real>
Plan Stepper<Real>::plan() const {
  Plan plan = layout_.describe<Real>(system_, plan_);
  plan.calibration = integrator_.calibration();
  return plan;
}

template <class Real>
State Stepper<Real>::state() {
  const Control<Real> control = device_.fetch();
  State state{.step = step_,
              .anchors = anchors_,
              .descent = control.descent,
              .chain = control.chain,
              .force_capacity = device_.force_capacity(),
              .converged = converged_,
              .timestep = integrator_.timestep(),
              .calibration = integrator_.calibration(),
              .basis = layout_.basis,
              .motion = motion_};
  device_.download(state, built_step_, !prune_due_);
  return state;
}

template <class Real>
std::unique_ptr<Stepper<Real>> make_stepper(Stream& stream, const System& system,
                                            const Integrator& integrator, State state) {
  stream.synchronize();
  if (!system.forces.reproducible) state.force_capacity = 0;
  if (system.forces.reproducible && state.force_capacity == 0) {
    // A small start, which the first overflows widen to what the forces need.
    state.force_capacity =
        std::exp2(9 + std::round(std::log2(system.scales.energy / system.scales.length)));
  }
  const Layout layout(system, state.basis);
  stream.device().require_memory(layout.describe<Real>(system, {}).device_bytes);
  return std::make_unique<Stepper<Real>>(stream, system, integrator, layout, state);
}

template std::unique_ptr<Stepper<float>> make_stepper(Stream&, const System&, const Integrator&,
                                                      State);
template std::unique_ptr<Stepper<double>> make_stepper(Stream&, const System&, const Integrator&,
                                                       State);
template class Stepper<float>;
template class Stepper<double>;

}  // namespace roil::md
