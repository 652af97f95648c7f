#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "roil/md/integrate/integrator.hpp"
#include "roil/md/sampling/sampler.hpp"
#include "roil/md/stepping/device_state.hpp"
#include "roil/md/stepping/force_field.hpp"

namespace roil::md {

/// Runs the steps of one stage under one layout.
///
/// The host enqueues all steps up to the next rebuild of the lists, as a few graphs, and then waits
/// once. What it finds there, the atoms' motion or a halt, decides the next lists' radii.
template <class Real>
class Stepper {
 public:
  /// `system` outlives it.
  Stepper(Stream& stream, const System& system, const Integrator& integrator, const Layout& layout,
          const HostState& state);

  /// Takes fewer steps than asked once `converged` or `outgrown`.
  std::int64_t advance(std::int64_t steps);
  std::int64_t step() const { return step_; }
  bool converged() const { return converged_; }
  /// After a change of the goals or of the forces, the next step tests for convergence again.
  void resume_minimization() { converged_ = false; }
  /// Whether the box, or the part of it that the atoms fill, needs another layout.
  bool outgrown() const { return outgrown_; }

  /// Builds new lists too.
  void set_positions(std::span<const Vec3d> positions);
  /// See `Context::skip_to`.
  void skip_to(std::int64_t step, bool is_taken);
  /// Takes over velocities that lag the positions by half of `timestep`, which may be zero.
  void adopt_velocities(double timestep);

  NamedValues parameters() const;
  /// Sends the system's present seed and parameters to the device.
  void update_parameters();

  Energies energies(const NamedValues& other_parameters);
  StateEnergies state_energies();
  Observables observe();
  std::vector<Vec3d> forces();
  PerAtomValues per_atom_values();
  std::vector<Vec3d> velocities_on_step();
  Samples samples();

  BoxFlips flips() const { return flips_; }
  const Integrator& integrator() const { return integrator_; }
  DeviceState<Real>& device_state() { return device_; }
  HostState state();
  Plan plan() const;

 private:
  /// Consecutive steps that make one graph.
  struct Segment {
    int steps;
    /// Whether the first step prunes the list, and whether the last one ends a whole interval
    /// between rebuilds, and so takes the statistics that the next lists are planned from.
    bool prunes, takes_statistics;
    /// A bit for each step in which the thermostat and the barostat act.
    std::uint32_t coupled;
    /// Likewise for the steps that are sampled.
    std::uint32_t sampled = 0;

    bool operator<(const Segment& other) const { return fields() < other.fields(); }
    std::tuple<int, bool, bool, std::uint32_t, std::uint32_t> fields() const {
      return {steps, prunes, takes_statistics, coupled, sampled};
    }
  };

  PairListParameters choose_plan() const;
  /// Runs `work` as `graph`, which it records on first use, or directly if a force needs the host.
  void launch(std::optional<Graph>& graph, const std::function<void()>& work);
  void forget_graphs();
  /// Runs `evaluation`, of the step at `offset`. If a force throws, as one that needs the host may,
  /// the state is left as it was before that step, ready to go on.
  void undo_if_failing(int offset, const std::function<void()>& evaluation);
  void enqueue_until(std::int64_t end, bool whole_interval);
  void enqueue(Segment segment);
  /// Finds a step's forces, with the sums that `forces` asks for, and samples the state on the way.
  void add_forces_and_sample(const ForceTask<Real>& forces, bool prune);
  /// Repeats `enqueue_evaluation` until no halt spoils it. Returns the sums, and clears them on the
  /// device, but leaves the forces there.
  Control<Real> complete(const std::function<void()>& enqueue_evaluation);
  /// Finds the present forces with all sums, as `complete` does.
  Control<Real> evaluate(Buffer<EnergyAndVirial>* per_atom = nullptr);
  Energies present_energies();
  double dispersion_energy(const Control<Real>& control) const;
  void use_statistics(const Control<Real>& control);
  /// Deals with the reasons for a halt, or throws.
  void recover(const Control<Real>& control);
  /// Restarts the clock with new lists.
  void rebuild(const Control<Real>& control);
  bool have_atoms_left_region(const Control<Real>& control) const {
    return control.atoms_outside_region > system_.atoms() / 4;
  }

  Stream& stream_;
  const System& system_;
  Integrator integrator_;
  Layout layout_;
  VerletBufferTuner::Motion motion_;
  PairListParameters plan_;
  DeviceState<Real> device_;
  ForceField<Real> force_field_;
  std::optional<DrivenGroups> driven_;
  BoxFlips flips_;
  Sampler sampler_;
  std::map<Segment, std::optional<Graph>> segment_graphs_;
  /// Without and with a prune.
  std::array<std::optional<Graph>, 2> energy_graphs_;
  std::optional<Graph> rebuild_graph_;
  std::int64_t step_, built_step_;
  bool prune_due_, converged_, outgrown_ = false;
};

/// With the layout that the state's basis leads to. Throws DeviceError if it doesn't fit.
template <class Real>
std::unique_ptr<Stepper<Real>> make_stepper(Stream& stream, const System& system,
                                            const Integrator& integrator, HostState state);

}  // namespace roil::md
