#include "roil/md/context.hpp"

#include <algorithm>
#include <utility>

#include "roil/device/transfers/snapshot_ring.hpp"
#include "roil/md/stepping/calibration.hpp"
#include "roil/md/stepping/coordinate_range.hpp"
#include "roil/md/stepping/stage_start.hpp"
#include "roil/md/stepping/stepper.hpp"
#include "roil/model/molecules/virtual_sites.hpp"

namespace roil::md {
namespace {

/// A minimisation whose goal is measured does so again after so many steps, and once it meets it.
constexpr int steps_between_goals = 1000;

bool at_rest(const Frame& frame) {
  return std::ranges::all_of(frame.velocities, [](Vec3d v) { return v == Vec3d{}; });
}

/// The temperature to draw velocities at, if any. From rest, rescaling can't warm the atoms, and
/// friction and noise take so long that the stage's averages would be too cold.
std::optional<double> starting_temperature(const System& system, const Frame& frame) {
  const Dynamics* dynamics = system.dynamics();
  if (!dynamics) return std::nullopt;
  if (dynamics->initial_temperature) return dynamics->initial_temperature;
  const bool needs_velocities =
      dynamics->thermostat && !system.thermostat(Thermostat::Type::brownian);
  if (needs_velocities && at_rest(frame)) return dynamics->thermostat->temperature;
  return std::nullopt;
}

template <class Real>
Plan first_plan(const System& system) {
  const Layout layout(system, basis_of(system, system.input));
  const auto motion = expected_motion(system, system.input, Integrator(system).timestep());
  Plan plan = layout.describe<Real>(
      system, system.minimization() ? layout.planner.exact_plan() : layout.planner.plan(motion));
  plan.out_of_reach = find_out_of_reach<Real>(system, layout.basis, system.input);
  return plan;
}

/// Carries the state from each stepper to the next: between stages, and when the box has changed.
template <class Real>
class EngineIn final : public Engine {
 public:
  EngineIn(Device& device, const Topology& topology, Frame frame, ForceSettings forces,
           std::uint64_t seed, std::optional<double> input_timestep)
      : topology_(topology),
        input_(std::move(frame)),
        forces_(std::move(forces)),
        seed_(seed),
        input_timestep_(input_timestep),
        stream_(device, Stream::Priority::high) {
    input_.velocities.resize(topology.atoms.size());
    place_virtual_sites(topology, input_);
  }

  void begin(const Stage& stage, int index) override {
    State state{.frame = stepper_ ? stepper_->state().frame : input_};
    Frame& frame = state.frame;
    // The velocities lag by half of this time step.
    std::optional<double> lag =
        system_ && system_->stage ? std::optional(integrator_->timestep()) : input_timestep_;
    const bool was_minimizing = integrator_ && integrator_->minimizer();
    const System& system = enter(stage, index);
    if (was_minimizing || system.minimization()) std::ranges::fill(frame.velocities, Vec3d{});
    if (at_rest(frame)) lag = 0;

    if (system.minimization()) {
      part_coinciding_atoms(system, frame);
      state.descent = integrator_->minimizer()->start();
    }
    apply_constraints(system, frame);
    place_virtual_sites(topology_, frame);
    if (const auto temperature = starting_temperature(system, frame)) {
      frame.velocities =
          draw_velocities(system, frame, *temperature, integrator_->thermodynamics());
      lag = 0;
    }
    state.anchors = find_anchors(system, frame);
    state.motion = expected_motion(system, frame, integrator_->timestep());
    choose_basis(state);
    calibrate<Real>(stream_, system, state);
    start(std::move(state));
    if (system.dynamics() && lag && *lag != integrator_->timestep())
      stepper().adopt_velocities(*lag);
  }

  std::int64_t advance(std::int64_t steps) override {
    std::int64_t taken = 0;
    while (taken < steps && !converged()) {
      Stepper<Real>& running = stepper();
      const bool has_open_goal = measures_goal(*system_);
      const std::int64_t until_review =
          has_open_goal ? steps_between_goals - running.step() % steps_between_goals : steps;
      taken += running.advance(std::min(steps - taken, until_review));
      const bool reviews =
          has_open_goal && (running.converged() || running.step() % steps_between_goals == 0);
      if (!reviews && !running.outgrown()) continue;
      State state = running.state();
      if (running.outgrown()) choose_basis(state);
      stepper_.reset();
      calibrate<Real>(stream_, *system_, state);
      start(std::move(state));
    }
    return taken;
  }

  double suitable_max_force() override {
    State state = stepper().state();
    stepper_.reset();
    const double found = measure_goal<Real>(stream_, *system_, state).max_force;
    start(std::move(state));
    return found;
  }

  bool converged() const override { return stepper_ && stepper_->converged(); }
  Observables observe() override { return stepper().observe(); }
  std::vector<Vec3d> forces() override { return stepper().forces(); }

  AtomShares atom_shares() override { return stepper().atom_shares(); }

  std::function<Frame()> capture(bool velocities) override {
    Stepper<Real>& source = stepper();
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

  void save(Archive& archive) override { save_state(stepper().state(), archive); }

  void restore(const Archive& archive, const Stage& stage, int index) override {
    const System& system = enter(stage, index);
    State state = load_state(archive, system.atoms(), !system.vacuum(), stage);
    if (state.calibration == Calibration{}) calibrate<Real>(stream_, system, state);
    start(std::move(state));
  }

  Plan plan() const override {
    if (stepper_) return stepper_->plan();
    const System system(topology_, input_, forces_, seed_, std::nullopt, 0);
    return first_plan<Real>(system);
  }

 private:
  const System& enter(std::optional<Stage> stage, int index) {
    stepper_.reset();
    system_.emplace(topology_, input_, forces_, seed_, std::move(stage), index);
    integrator_.emplace(*system_);
    return *system_;
  }

  Stepper<Real>& stepper() {
    if (!stepper_) {
      enter(std::nullopt, 0);
      State state{.frame = input_};
      choose_basis(state);
      start(std::move(state));
    }
    return *stepper_;
  }

  void choose_basis(State& state) const {
    state.basis = basis_of(*system_, state.frame);
    state.lists.reset();
  }

  void start(State state) {
    stepper_.reset();
    integrator_.emplace(*system_, state.calibration);
    stepper_ = make_stepper<Real>(stream_, *system_, *integrator_, std::move(state));
  }

  const Topology& topology_;
  Frame input_;
  ForceSettings forces_;
  std::uint64_t seed_;
  std::optional<double> input_timestep_;
  Stream stream_;
  std::optional<System> system_;
  std::optional<Integrator> integrator_;
  std::unique_ptr<Stepper<Real>> stepper_;
  std::optional<SnapshotRing> snapshots_;
};

}  // namespace

Plan make_plan(const Topology& topology, const Frame& frame, const ForceSettings& forces,
               Precision precision, const Stage& stage) {
  Frame placed = frame;
  place_virtual_sites(topology, placed);
  const System system(topology, placed, forces, 0, stage, 0);
  return precision == Precision::mixed ? first_plan<float>(system) : first_plan<double>(system);
}

std::unique_ptr<Engine> Engine::create(Device& device, const Topology& topology, const Frame& frame,
                                       const ForceSettings& forces, Precision precision,
                                       std::uint64_t seed, std::optional<double> input_timestep) {
  if (precision == Precision::mixed) {
    return std::make_unique<EngineIn<float>>(device, topology, frame, forces, seed, input_timestep);
  }
  return std::make_unique<EngineIn<double>>(device, topology, frame, forces, seed, input_timestep);
}

}  // namespace roil::md
