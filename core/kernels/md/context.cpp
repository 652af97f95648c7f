#include "roil/md/context.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "roil/device/transfers/snapshot_ring.hpp"
#include "roil/md/forces/alchemy/alchemical_force.hpp"
#include "roil/md/forces/restraints/references.hpp"
#include "roil/md/sampling/requirements.hpp"
#include "roil/md/stepping/checkpoint.hpp"
#include "roil/md/stepping/compressibility.hpp"
#include "roil/md/stepping/coordinate_range.hpp"
#include "roil/md/stepping/stage_start.hpp"
#include "roil/md/stepping/stepper.hpp"
#include "roil/md/system/argument_checks.hpp"
#include "roil/model/molecules/alchemy/alchemy.hpp"
#include "roil/model/molecules/virtual_sites.hpp"

namespace roil::md {
namespace {

bool at_rest(const Frame& frame) {
  return std::ranges::all_of(frame.velocities, [](Vec3d v) { return v == Vec3d{}; });
}

/// The temperature to draw velocities at, if any. From rest, rescaling can't warm the atoms, and
/// friction and noise take so long that the stage's averages would be too cold.
std::optional<double> starting_temperature(const System& system, const Frame& frame) {
  const Dynamics* dynamics = system.dynamics();
  if (!dynamics) return std::nullopt;
  if (dynamics->initial_temperature) return dynamics->initial_temperature;
  const auto& thermostat = dynamics->thermostat;
  if (thermostat && find_thermostat_info(thermostat->type).has_inertia && at_rest(frame))
    return thermostat->temperature;
  if (const double mean = system.temperature().start; !thermostat && mean > 0 && at_rest(frame))
    return mean;
  return std::nullopt;
}

template <class Real>
Plan first_plan(const System& system) {
  const Layout layout(system, basis_of(system, system.input));
  const auto motion = expected_motion(system, system.input, Integrator(system).timestep());
  Plan plan = layout.describe<Real>(
      system, system.minimization() ? layout.planner.exact_plan() : layout.planner.plan(motion));
  plan.out_of_reach = find_atom_out_of_range<Real>(system, layout.basis, system.input);
  return plan;
}

/// A Stepper serves one stage under one layout. This class carries the state from each to the next.
template <class Real>
class ContextImpl final : public Context {
 public:
  ContextImpl(Device& device, const Topology& topology, Frame frame, ForceSettings forces,
              std::uint64_t seed, std::optional<double> input_timestep)
      : topology_(topology),
        input_(std::move(frame)),
        forces_(std::move(forces)),
        custom_parameters_(custom_parameters(forces_)),
        seed_(seed),
        input_timestep_(input_timestep),
        stream_(device, Stream::Priority::high) {
    require_vector_per_atom(topology, input_.positions, "positions");
    if (!input_.velocities.empty())
      require_vector_per_atom(topology, input_.velocities, "velocities");
    input_.velocities.resize(topology.atoms.size());
    place_virtual_sites(topology, input_);
  }

  void begin(const Stage& stage, int index) override {
    HostState state = state_for_next_stage();
    Frame& frame = state.frame;
    const bool has_begun = stepper_ && system_->stage;
    const bool was_minimizing = has_begun && system_->minimization();
    // The velocities lag by half of this time step.
    std::optional<double> lag =
        has_begun ? std::optional(stepper_->integrator().timestep()) : input_timestep_;

    // Whatever may refuse the stage comes before `enter`, which ends the present one.
    System next = system_for(stage, index);
    require_usable_driving(next);
    require_valid_sampling(topology_, input_, next.forces, stage);
    const Integrator integrator(next);
    if (stage.deformation) {
      const auto deformation =
          Deformation<double>::with_entries(*stage.deformation).plus_identity();
      require_usable_box(next, deformation(frame.box.value_or(Box{})), integrator.least_height());
      deform_frame(next, deformation, frame);
      flip_box_if_needed(next, state);
    }
    if (was_minimizing || next.minimization()) std::ranges::fill(frame.velocities, Vec3d{});
    if (at_rest(frame)) lag = 0;
    if (next.minimization()) {
      separate_coinciding_atoms(next, frame);
      state.fire = integrator.fire()->initial_state();
    }
    apply_constraints(next, frame);
    place_virtual_sites(topology_, frame);
    if (const auto temperature = starting_temperature(next, frame)) {
      frame.velocities = draw_velocities(next, frame, *temperature, integrator.thermodynamics());
      lag = 0;
    }
    save_references(find_references(next, frame, state.flips), state.forces);
    state.motion = expected_motion(next, frame, integrator.timestep());
    set_moving_velocities(next, frame);

    const System& system = enter(std::move(next));
    choose_basis(state);
    calibrate_and_start(std::move(state));
    if (system.dynamics() && lag && *lag != integrator.timestep()) stepper_->adopt_velocities(*lag);
  }

  Progress advance_until_new_grids(std::int64_t steps) override {
    if (!system().stage) throw std::logic_error("a Context must begin a stage before it steps");
    const std::int64_t taken = stepper_->advance(steps);
    if (!stepper_->outgrown()) return {taken, false};
    HostState state = stepper_->state();
    choose_basis(state);
    stepper_.reset();
    calibrate_and_start(std::move(state));
    return {taken, true};
  }

  void skip_to(std::int64_t step, bool is_taken) override { stepper().skip_to(step, is_taken); }

  std::int64_t step() const override { return stepper_ ? stepper_->step() : 0; }
  bool converged() const override { return stepper_ && stepper_->converged(); }

  std::function<Frame()> capture(bool velocities) override {
    DeviceState<Real>& source = stepper().device_state();
    const int atoms = system_->atoms();
    if (!snapshots_) snapshots_.emplace(stream_, frame_vectors(atoms, true) * sizeof(Vec3d), 2);
    const bool moving = velocities && !system_->minimization();
    const auto ticket = snapshots_->send(
        frame_vectors(atoms, moving) * sizeof(Vec3d),
        [&](std::byte* memory) { source.gather_frame(reinterpret_cast<Vec3d*>(memory), moving); });
    return [ticket, atoms, has_box = input_.box.has_value(), moving, velocities] {
      const auto* vectors = reinterpret_cast<const Vec3d*>(ticket.wait());
      Frame frame = unpack_frame(vectors, atoms, has_box, moving);
      if (velocities) frame.velocities.resize(atoms);
      return frame;
    };
  }

  std::vector<Vec3d> velocities_on_step() override { return stepper().velocities_on_step(); }

  std::optional<Box> box() override {
    if (!input_.box) return std::nullopt;
    return stepper().device_state().fetch().cell.box;
  }

  BoxFlips flips() const override { return stepper_ ? stepper_->flips() : BoxFlips{}; }

  void set_positions(std::span<const Vec3d> positions) override {
    require_vector_per_atom(topology_, positions, "positions");
    Frame frame;
    frame.box = box();
    frame.positions.assign(positions.begin(), positions.end());
    place_virtual_sites(topology_, frame);
    stepper().set_positions(frame.positions);
    if (stepper_->outgrown()) start_with_new_grids(stepper_->state());
  }

  void set_velocities(std::span<const Vec3d> velocities) override {
    require_vector_per_atom(topology_, velocities, "velocities");
    stepper().device_state().set_velocities(velocities);
  }

  void scale_velocities(double factor) override {
    if (!std::isfinite(factor)) throw InputError("the factor on the velocities is not finite");
    stepper().device_state().scale_velocities(factor);
  }

  void set_box(const Box& box) override {
    HostState state = stepper().state();
    require_usable_box(*system_, box, stepper_->integrator().least_height());
    state.frame.box = box;
    state.converged = false;
    start_with_new_grids(std::move(state));
  }

  StateView view() override { return stepper().device_state().view(); }
  Stream& stream() override { return stream_; }

  NamedValues parameters() override { return stepper().parameters(); }

  void set_parameter(const std::string& name, double value) override {
    const double before = find_parameter(parameters(), name);
    require_usable_parameter(*system_, name, value);
    system_->changed_parameters[name] = value;
    if (custom_parameters_.contains(name)) custom_parameters_[name] = value;
    stepper_->update_parameters();
    if (value != before) stepper_->resume_minimization();
  }

  void set_seed(std::uint64_t seed) override {
    seed_ = seed;
    if (!stepper_) return;
    system_->seed = seed;
    stepper_->update_parameters();
  }

  Energies energies(const NamedValues& other_parameters) override {
    for (const auto& [name, value] : other_parameters) {
      find_parameter(parameters(), name);
      require_usable_parameter(*system_, name, value);
    }
    return stepper().energies(other_parameters);
  }

  Observables observe() override { return stepper().observe(); }
  std::vector<Vec3d> forces() override { return stepper().forces(); }
  PerAtomValues per_atom_values() override { return stepper().per_atom_values(); }
  Samples samples() override { return stepper().samples(); }

  void set_alchemical_state(int state) override {
    if (!forces_.alchemy || state < 0 || state >= std::ssize(forces_.alchemy->states))
      throw InputError("the system has no alchemical state " + std::to_string(state));
    for (const auto& [name, value] : lambda_parameters(*forces_.alchemy, state)) {
      custom_parameters_[name] = value;
      if (system_) system_->changed_parameters[name] = value;
    }
    if (!stepper_) return;
    stepper_->update_parameters();
    stepper_->resume_minimization();
  }

  StateEnergies state_energies() override {
    if (!forces_.alchemy) throw InputError("the system has no alchemical states");
    return stepper().state_energies();
  }

  void save(Archive& archive) override { save_state(stepper().state(), archive); }

  void restore(const Archive& archive, const Stage& stage, int index) override {
    HostState state = load(archive);
    const System& system = enter(system_for(stage, index));
    if (state.calibration == Calibration{}) update_compressibility<Real>(stream_, system, state);
    start(std::move(state));
  }

  void rewind(const Archive& archive) override {
    system();
    start(load(archive));
  }

  Plan plan() const override {
    if (stepper_) return stepper_->plan();
    return first_plan<Real>(system_for(std::nullopt, 0));
  }

  const System& system() override {
    stepper();
    return *system_;
  }

  Precision precision() const override {
    return std::is_same_v<Real, float> ? Precision::mixed : Precision::double_;
  }

 private:
  HostState load(const Archive& archive) const {
    return load_state(archive, static_cast<int>(topology_.atoms.size()), input_.box.has_value());
  }

  /// Only the frame, its flips and the custom forces' state outlast a stage.
  HostState state_for_next_stage() {
    if (!stepper_) return {.frame = input_};
    HostState last = stepper_->state();
    HostState next{.frame = std::move(last.frame), .flips = last.flips};
    next.forces.put_group(custom_forces_group, last.forces.group(custom_forces_group));
    return next;
  }

  System system_for(std::optional<Stage> stage, int index) const {
    System system(topology_, input_, forces_, seed_, std::move(stage), index);
    system.changed_parameters = custom_parameters_;
    return system;
  }

  const System& enter(System system) {
    stepper_.reset();
    return system_.emplace(std::move(system));
  }

  /// Most contexts begin a stage at once, so the stepper for the input is made only on demand.
  Stepper<Real>& stepper() {
    if (!stepper_) {
      enter(system_for(std::nullopt, 0));
      HostState state{.frame = input_};
      choose_basis(state);
      start(std::move(state));
    }
    return *stepper_;
  }

  void choose_basis(HostState& state) const {
    if (system_->can_shear()) flip_box_if_needed(*system_, state);
    state.basis = basis_of(*system_, state.frame);
    state.lists.reset();
  }

  /// The old stepper goes first, so that the device never holds two.
  void start(HostState state) {
    stepper_.reset();
    const Integrator integrator(*system_, state.calibration);
    stepper_ = make_stepper<Real>(stream_, *system_, integrator, std::move(state));
  }

  /// A force may throw in the barostat's trial runs, which must not cost the state.
  void calibrate_and_start(HostState state) {
    try {
      update_compressibility<Real>(stream_, *system_, state);
    } catch (...) {
      start(std::move(state));
      throw;
    }
    start(std::move(state));
  }

  void start_with_new_grids(HostState state) {
    choose_basis(state);
    // A box that no grid suits is refused here, while the old stepper still holds the state.
    static_cast<void>(Layout(*system_, state.basis));
    start(std::move(state));
  }

  const Topology& topology_;
  Frame input_;
  ForceSettings forces_;
  /// The present values, which outlast a stage.
  NamedValues custom_parameters_;
  std::uint64_t seed_;
  std::optional<double> input_timestep_;
  Stream stream_;
  std::optional<System> system_;
  std::unique_ptr<Stepper<Real>> stepper_;
  std::optional<SnapshotRing> snapshots_;
};

}  // namespace

std::unique_ptr<Context> Context::create(Device& device, const Topology& topology,
                                         const Frame& frame, const ForceSettings& forces,
                                         Precision precision, std::uint64_t seed,
                                         std::optional<double> input_timestep) {
  if (precision == Precision::mixed)
    return std::make_unique<ContextImpl<float>>(device, topology, frame, forces, seed,
                                                input_timestep);
  return std::make_unique<ContextImpl<double>>(device, topology, frame, forces, seed,
                                               input_timestep);
}

std::int64_t Context::advance(std::int64_t steps) {
  std::int64_t taken = 0;
  while (taken < steps && !converged()) taken += advance_until_new_grids(steps - taken).steps;
  return taken;
}

double Context::parameter(const std::string& name) { return find_parameter(parameters(), name); }

Plan make_plan(const Topology& topology, const Frame& frame, const ForceSettings& forces,
               Precision precision, const Stage& stage) {
  Frame placed = frame;
  place_virtual_sites(topology, placed);
  const System system(topology, placed, forces, 0, stage, 0);
  return precision == Precision::mixed ? first_plan<float>(system) : first_plan<double>(system);
}

}  // namespace roil::md
