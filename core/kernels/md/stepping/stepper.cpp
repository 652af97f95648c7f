#include "roil/md/stepping/stepper.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "roil/md/stepping/coordinate_range.hpp"
#include "roil/md/system/instability.hpp"

namespace roil::md {
namespace {

/// The most steps in one graph. Segment::coupled has a bit for each.
constexpr int longest_segment = 20;

std::int64_t next_multiple(std::int64_t step, int interval) {
  return (step / interval + 1) * interval;
}

}  // namespace

template <class Real>
Stepper<Real>::Stepper(Stream& stream, const System& system, const Integrator& integrator,
                       const Layout& layout, const HostState& state)
    : stream_(stream),
      system_(system),
      integrator_(integrator),
      layout_(layout),
      motion_(state.motion),
      plan_(choose_plan()),
      device_(stream, system, layout, state, plan_.limits, integrator.parameters()),
      force_field_(stream, system,
                   make_forces(stream, system, layout, device_.list(),
                               integrator.fire() ? integrator.fire()->soft_core : 0),
                   device_.view(), state.forces),
      flips_(state.flips),
      sampler_(stream, system, integrator.thermodynamics(), layout.slots,
               state.forces.group(stage_group)),
      step_(state.step),
      built_step_(state.lists ? state.lists->built_step : state.step),
      prune_due_(!state.lists || state.lists->pruned.empty()),
      converged_(state.converged) {
  if (DrivenGroups::are_needed(system)) driven_.emplace(stream, system, state.reservoirs);
  force_field_.after_sort(device_.force_task(0, Tally::nothing));
}

template <class Real>
PairListParameters Stepper<Real>::choose_plan() const {
  return integrator_.fire() ? layout_.planner.exact_plan() : layout_.planner.plan(motion_);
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
    if (!halted && whole_interval) use_statistics(control);
    if (halted || step_ == next_rebuild) rebuild(control);
    if (step_ == next_rebuild || (control.clock.reasons & Clock::box_shrank)) {
      outgrown_ = layout_.outgrown_by(control.cell.box) || have_atoms_left_region(control);
    }
  }
  return step_ - start;
}

template <class Real>
void Stepper<Real>::launch(std::optional<Graph>& graph, const std::function<void()>& work) {
  if (force_field_.needs_host()) return work();
  if (!graph) graph.emplace(stream_, work);
  graph->launch();
}

template <class Real>
void Stepper<Real>::undo_if_failing(int offset, const std::function<void()>& evaluation) {
  try {
    evaluation();
  } catch (...) {
    if (!force_field_.needs_host()) throw;
    device_.tick(offset);
    const Control<Real> control = device_.fetch();
    step_ = control.clock.step;
    // New lists come with cleared forces and sums.
    rebuild(control);
    throw;
  }
}

template <class Real>
void Stepper<Real>::enqueue_until(std::int64_t end, bool whole_interval) {
  for (std::int64_t step = step_; step < end;) {
    const std::int64_t next_prune = next_multiple(step, plan_.prune_interval);
    const std::int64_t stop = std::min({end, next_prune, next_multiple(step, longest_segment)});
    Segment segment{static_cast<int>(stop - step), prune_due_, whole_interval && stop == end, 0};
    for (int offset = 0; offset < segment.steps; ++offset) {
      if (integrator_.is_coupled(step + offset)) segment.coupled |= 1U << offset;
      if (sampler_.is_due(step + offset)) segment.sampled |= 1U << offset;
    }
    launch(segment_graphs_[segment], [this, segment] { enqueue(segment); });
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
    const bool prunes = segment.prunes && offset == 0;
    undo_if_failing(offset, [&] {
      if (segment.sampled >> offset & 1) return add_forces_and_sample(forces, prunes);
      force_field_.add_forces(forces, device_.list(), prunes);
      device_.check_forces(offset);
    });
    if (segment.takes_statistics && offset + 1 == segment.steps) device_.take_force_statistics();
    integrator_.step(stream_, task, coupled, driven_);
    // Outside a graph the host sees a halt at once, so a force hears only of steps that were taken.
    if (force_field_.needs_host() && device_.fetch().clock.halted(offset)) break;
    force_field_.after_step(forces);
  }
  if (segment.takes_statistics)
    device_.list().measure_motion(stream_, device_.task().atoms, device_.task().control);
  device_.tick(segment.steps);
}

template <class Real>
void Stepper<Real>::add_forces_and_sample(const ForceTask<Real>& forces, bool prune) {
  const StepTask<Real> task = device_.task(forces.offset);
  // The velocities at the positions' time follow from the forces, so those are found twice.
  if (Vec3d* velocities = sampler_.velocities()) {
    force_field_.add_forces(device_.force_task(task.offset, Tally::nothing), device_.list(),
                            std::exchange(prune, false));
    gather_velocities_on_step(stream_, task, integrator_.timestep(), velocities);
    device_.clear_forces();
  }
  force_field_.add_forces(sampler_.prepare(forces), device_.list(), prune);
  device_.check_forces(task.offset);
  if (sampler_.needs_kinetic_sums())
    sum_kinetic(stream_, task, integrator_.kinetic_estimator(), false);
  sampler_.sample(forces);
}

template <class Real>
void Stepper<Real>::use_statistics(const Control<Real>& control) {
  motion_ = layout_.planner.update_statistics(motion_, plan_, control.displacements,
                                              control.farthest_inner.value(),
                                              control.farthest_outer.value());
  motion_.mean_square_force = control.force_statistics.sum_of_squares / system_.atoms();
  // Forces in fixed point get a finer resolution while they use little of their range.
  const double load = control.force_statistics.largest_load.value();
  if (load > 0 && load < device_.force_capacity() / 32) {
    device_.set_force_capacity(device_.force_capacity() / 4);
    forget_graphs();
  }
}

template <class Real>
void Stepper<Real>::forget_graphs() {
  segment_graphs_.clear();
  for (std::optional<Graph>& graph : energy_graphs_) graph.reset();
  rebuild_graph_.reset();
}

template <class Real>
void Stepper<Real>::recover(const Control<Real>& control) {
  const Clock& clock = control.clock;
  if (clock.reasons & Clock::bond_broke) {
    throw broken_bond_error(system_, step_, clock.broken_bond.index(),
                            std::sqrt(clock.broken_bond.value()));
  }
  if (clock.reasons & Clock::mesh_overflow) throw mesh_overflow_error(step_);
  if (clock.reasons & Clock::unstable) {
    throw unstable_atom_error(system_, state().frame, step_, clock.unstable_atom.index(),
                              "would move too far for one step");
  }
  if (clock.reasons & Clock::box_too_small)
    throw thin_box_error(system_, step_, integrator_.least_height());
  if (clock.reasons & Clock::heat_refused)
    throw refused_heat_error(system_, step_, driven_->refused_reservoir());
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
void Stepper<Real>::rebuild(const Control<Real>& control) {
  plan_ = choose_plan();
  device_.send({.clock = {step_},
                .limits = plan_.limits,
                .parameters = control.parameters,
                .fire = control.fire,
                .thermostat = control.thermostat,
                .cell = control.cell});
  if (!rebuild_graph_) {
    rebuild_graph_.emplace(stream_, [this] {
      device_.rebuild();
      force_field_.after_sort(device_.force_task(0, Tally::nothing));
    });
  }
  rebuild_graph_->launch();
  built_step_ = step_;
  prune_due_ = true;
}

template <class Real>
void Stepper<Real>::set_positions(std::span<const Vec3d> positions) {
  device_.set_positions(positions);
  rebuild(device_.fetch());
  outgrown_ = have_atoms_left_region(device_.fetch());
  resume_minimization();
}

template <class Real>
void Stepper<Real>::skip_to(std::int64_t step, bool is_taken) {
  if (is_taken) force_field_.after_step(device_.force_task(0, Tally::nothing));
  step_ = step;
  rebuild(device_.fetch());
}

template <class Real>
Samples Stepper<Real>::samples() {
  Samples found = sampler_.results(step_);
  found.bias = force_field_.bias_samples();
  return found;
}

template <class Real>
NamedValues Stepper<Real>::parameters() const {
  NamedValues values = force_field_.parameters();
  if (system_.thermostat) values[parameter::temperature] = system_.temperature().at(step_);
  if (const Minimization* goals = system_.minimization()) {
    values[parameter::max_force] = integrator_.calibration().max_force;
    if (goals->pressure)
      values[parameter::pressure_tolerance] = integrator_.calibration().pressure_tolerance;
  }
  return values;
}

template <class Real>
void Stepper<Real>::update_parameters() {
  integrator_.update_parameters(system_);
  device_.send(integrator_.parameters());
  force_field_.upload_parameters();
}

template <class Real>
Control<Real> Stepper<Real>::complete(const std::function<void()>& enqueue_evaluation) {
  for (;;) {
    undo_if_failing(0, enqueue_evaluation);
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

// After an evaluation, a prune that was due stays due. The step repeats it, with the same result.

template <class Real>
Control<Real> Stepper<Real>::evaluate(Buffer<EnergyAndVirial>* per_atom) {
  return complete([&] {
    if (per_atom) per_atom->clear(stream_);
    force_field_.add_forces(
        device_.force_task(0, Tally::everything, per_atom ? per_atom->data() : nullptr),
        device_.list(), prune_due_);
    device_.check_forces(0);
    sum_kinetic(stream_, device_.task(), integrator_.kinetic_estimator(), true);
  });
}

template <class Real>
Energies Stepper<Real>::present_energies() {
  // The forces are thrown away, so they aren't checked for overflow. A wider range would change
  // how later steps round.
  const Control<Real> control = complete([this] {
    launch(energy_graphs_[prune_due_], [this, prune = prune_due_] {
      force_field_.add_forces(device_.force_task(0, Tally::everything), device_.list(), prune);
    });
  });
  device_.clear_forces();
  Energies energies{force_field_.read_named_energies(control)};
  if (!system_.vacuum()) energies.terms["dispersion_correction"] += dispersion_energy(control);
  for (const auto& [name, value] : energies.terms) energies.total += value;
  return energies;
}

template <class Real>
Energies Stepper<Real>::energies(const NamedValues& other_parameters) {
  if (other_parameters.empty()) return present_energies();
  force_field_.upload_parameters(other_parameters);
  try {
    Energies found = present_energies();
    force_field_.upload_parameters();
    return found;
  } catch (...) {
    force_field_.upload_parameters();
    throw;
  }
}

template <class Real>
StateEnergies Stepper<Real>::state_energies() {
  const double potential = present_energies().total;
  StateEnergies found = force_field_.measure_states(device_.force_task(0, Tally::nothing));
  found.potential = potential;
  return found;
}

template <class Real>
double Stepper<Real>::dispersion_energy(const Control<Real>& control) const {
  return (integrator_.thermodynamics().dispersion.energy + force_field_.added_dispersion().energy) /
         control.cell.box.volume();
}

template <class Real>
Observables Stepper<Real>::observe() {
  Control<Real> control = evaluate();
  Observables result = force_field_.read_energies(control);
  if (driven_) driven_->observe(device_.task(), integrator_.kinetic_estimator(), result);
  device_.clear_forces();
  if (control.far_atoms > 0) {
    if (const auto cause = find_atom_out_of_range<Real>(system_, layout_.basis, state().frame))
      throw error_at_step(step_, *cause);
  }

  KineticSums& kinetic = control.kinetic;
  // FIRE's velocities have no physical meaning.
  if (integrator_.fire()) kinetic = {.internal_virial = kinetic.internal_virial};

  const Thermodynamics& thermodynamics = integrator_.thermodynamics();
  result.kinetic_energy = thermodynamics.kinetic_energy(kinetic);
  result.degrees_of_freedom = thermodynamics.degrees_of_freedom;
  result.max_force = control.largest_force.value();
  result.max_force_atom = control.largest_force.index();
  result.restraint_values = force_field_.restraint_values();
  result.force_values = force_field_.report(device_.force_task(0, Tally::nothing));
  if (result.degrees_of_freedom > 0) {
    result.temperature =
        2 * result.kinetic_energy / (result.degrees_of_freedom * system_.topology.boltzmann);
  }
  if (!system_.vacuum()) {
    const double volume = result.volume = control.cell.box.volume();
    const Symmetric<double> pressure = thermodynamics.pressure(control.virial(), kinetic, volume);
    result.box = control.cell.box;
    result.unflipped_box = flips_.undo(result.box);
    result.dispersion_correction = dispersion_energy(control);
    result.pressure = pressure.trace() / system_.forces.dimensions;
    result.pressure_tensor = to_tensor(pressure);
    // The forces' virial holds what alchemy adds to the dispersion correction.
    const Thermodynamics uncorrected{
        .dispersion = {.virial = -force_field_.added_dispersion().virial}};
    result.virial_pressure = to_tensor(uncorrected.pressure(
        control.virial(), {.internal_virial = kinetic.internal_virial}, volume));
  }

  if (!std::isfinite(result.potential_energy() + kinetic.kinetic_energy + result.pressure +
                     result.max_force)) {
    throw unstable_atom_error(system_, state().frame, step_, result.max_force_atom,
                              "feels a force that is too large to follow");
  }
  return result;
}

template <class Real>
std::vector<Vec3d> Stepper<Real>::forces() {
  evaluate();
  VirtualSites<Real>(stream_, system_.topology, system_.groups.water_sites)
      .spread_forces(stream_, device_.force_task(0, Tally::nothing));
  std::vector<Vec3d> forces = device_.download_forces();
  device_.clear_forces();
  return forces;
}

template <class Real>
PerAtomValues Stepper<Real>::per_atom_values() {
  Buffer<EnergyAndVirial> by_slot(stream_, layout_.slots);
  evaluate(&by_slot);
  device_.clear_forces();
  return device_.download_per_atom(by_slot, !integrator_.fire());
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
HostState Stepper<Real>::state() {
  const Control<Real> control = device_.fetch();
  HostState state{.step = step_,
                  .fire = control.fire,
                  .thermostat = control.thermostat,
                  .force_capacity = device_.force_capacity(),
                  .converged = converged_,
                  .timestep = integrator_.timestep(),
                  .calibration = integrator_.calibration(),
                  .basis = layout_.basis,
                  .motion = motion_,
                  .flips = flips_};
  if (driven_) state.reservoirs = driven_->save();
  force_field_.save(state.forces);
  state.forces.put_group(stage_group, sampler_.save());
  device_.download(state, built_step_, !prune_due_);
  return state;
}

template <class Real>
std::unique_ptr<Stepper<Real>> make_stepper(Stream& stream, const System& system,
                                            const Integrator& integrator, HostState state) {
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
                                                      HostState);
template std::unique_ptr<Stepper<double>> make_stepper(Stream&, const System&, const Integrator&,
                                                       HostState);
template class Stepper<float>;
template class Stepper<double>;

}  // namespace roil::md
