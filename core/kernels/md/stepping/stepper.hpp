#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <tuple>

#include "roil/md/integrate/integrator.hpp"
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
  Stepper(Stream& stream, const System& system, const Integrator& integrator, const Layout& layout,
          const State& state);

  /// Takes fewer steps than asked once `converged` or `outgrown`.
  std::int64_t advance(std::int64_t steps);
  std::int64_t step() const { return step_; }
  bool converged() const { return converged_; }
  /// The box, or the part of it that the atoms fill, needs another layout.
  bool outgrown() const { return outgrown_; }

  Observables observe();
  std::vector<Vec3d> forces();
  AtomShares atom_shares();
  /// For velocities that lag the positions by half of `timestep`, which may be zero.
  void adopt_velocities(double timestep);
  std::vector<Vec3d> velocities_on_step();

  void gather_frame(Vec3d* vectors, bool velocities) { device_.gather_frame(vectors, velocities); }
  State state();
  Plan plan() const;

 private:
  /// Consecutive steps, of which only the first may prune. A bit marks each coupled one.
  /// The last may end a whole interval, and then measures what the planner learns from.
  struct Segment {
    int steps;
    bool prune, measures;
    std::uint32_t coupled;

    bool operator<(const Segment& other) const { return fields() < other.fields(); }
    std::tuple<int, bool, bool, std::uint32_t> fields() const {
      return {steps, prune, measures, coupled};
    }
  };

  PairListParameters choose_plan() const;
  void enqueue_until(std::int64_t end, bool whole_interval);
  void enqueue(Segment segment);
  /// Finds the present forces and sums, and leaves the forces in place.
  Control<Real> evaluate(Buffer<Share>* shares = nullptr);
  void learn(const Control<Real>& control);
  void forget_graphs();
  /// Deals with the reasons for a halt, or throws.
  void recover(const Control<Real>& control);
  /// Restarts the clock with new lists.
  void rebuild(Control<Real> control);

  Stream& stream_;
  const System& system_;
  Integrator integrator_;
  Layout layout_;
  Anchors anchors_;
  VerletBufferTuner::Motion motion_;
  PairListParameters plan_;
  DeviceState<Real> device_;
  ForceField<Real> force_field_;
  std::map<Segment, Graph> segments_;
  std::optional<Graph> rebuild_graph_;
  std::int64_t step_, built_step_;
  bool prune_due_, converged_, outgrown_ = false;
};

/// With the layout that the state's basis leads to. Throws DeviceError if it doesn't fit.
template <class Real>
std::unique_ptr<Stepper<Real>> make_stepper(Stream& stream, const System& system,
                                            const Integrator& integrator, State state);

}  // namespace roil::md
