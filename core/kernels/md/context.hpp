#pragma once

// Molecular dynamics of one system on one device. Atoms are in input order, and quantities are in
// the topology's units: nm, ps, amu, K and kJ/mol, or reduced ones.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "roil/device/stream.hpp"
#include "roil/md/state/box_flips.hpp"
#include "roil/md/state/observables.hpp"
#include "roil/md/state/view.hpp"
#include "roil/md/stepping/plan.hpp"
#include "roil/model/archive.hpp"
#include "roil/model/molecules/frame.hpp"
#include "roil/model/molecules/settings.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil::md {

struct Samples;
struct StateEnergies;
struct System;

/// Holds the state, and runs one stage after another on it. Before the first stage it can be set
/// and evaluated, but takes no steps. One thread at a time may use it.
///
/// A bad argument throws InputError and changes nothing. Whatever evaluates the forces may throw
/// InstabilityError.
class Context {
 public:
  /// Molecules in `frame` are whole, masses are positive but for virtual sites, and the box is
  /// reduced. With charges, bonded terms or exclusions, the cutoff is at most half of the box's
  /// least periodic height. `device` and `topology` outlive the context.
  ///
  /// The frame's velocities lag its positions by half of `input_timestep`, which may be zero.
  /// Without one, they lag by half of the first stage's time step.
  static std::unique_ptr<Context> create(Device& device, const Topology& topology,
                                         const Frame& frame, const ForceSettings& forces,
                                         Precision precision, std::uint64_t seed,
                                         std::optional<double> input_timestep = std::nullopt);
  virtual ~Context() = default;

  // Steps

  /// Starts a stage: applies the constraints and prepares the velocities. Stages with different
  /// indices draw independent random numbers.
  virtual void begin(const Stage& stage, int index) = 0;
  /// Takes `steps` steps, and returns how many it took: fewer once a minimisation has converged.
  /// How steps are split over calls has no effect on them.
  std::int64_t advance(std::int64_t steps);
  /// The steps taken in this stage.
  virtual std::int64_t step() const = 0;
  virtual bool converged() const = 0;

  // The state

  /// Positions are unwrapped. Velocities lag them by half a step, here and in `set_velocities`.
  Frame frame() { return capture(true)(); }
  /// Starts to copy the frame to the host. The result waits for the copy, on any thread. This call
  /// waits while two earlier results are still alive.
  virtual std::function<Frame()> capture(bool velocities) = 0;
  /// The velocities at the positions' own time.
  virtual std::vector<Vec3d> velocities_on_step() = 0;
  /// None in vacuum.
  virtual std::optional<Box> box() = 0;
  /// How a shear has flipped the box since the input. This needs no wait.
  virtual BoxFlips flips() const = 0;

  /// Places the virtual sites, but applies no constraints. Molecules must be whole.
  virtual void set_positions(std::span<const Vec3d> positions) = 0;
  virtual void set_velocities(std::span<const Vec3d> velocities) = 0;
  virtual void scale_velocities(double factor) = 0;
  /// Moves no atom. It chooses the grids anew, which takes as long as starting a stage.
  virtual void set_box(const Box& box) = 0;

  /// The state in the device's memory, for kernels on `stream`. The view holds until the context
  /// is next asked to step, evaluate or change.
  virtual StateView view() = 0;
  virtual Stream& stream() = 0;

  // Parameters. They live on the device, so a change allocates nothing and rebuilds no graph.

  /// Those of the forces, "temperature" under a thermostat, and a minimisation's "max_force" and
  /// "pressure_tolerance".
  virtual NamedValues parameters() = 0;
  double parameter(const std::string& name);
  /// A custom force's parameter keeps its value for good, and any other until the next stage.
  /// Setting the temperature ends its ramp.
  virtual void set_parameter(const std::string& name, double value) = 0;
  /// Replaces the seed of all further random numbers.
  virtual void set_seed(std::uint64_t seed) = 0;

  // Evaluations of the present step. They leave the trajectory as it would have been.

  /// The potential energy, as it would be with `other_parameters` in place of the present values.
  virtual Energies energies(const NamedValues& other_parameters) = 0;
  Energies energies() { return energies({}); }
  /// Throws InstabilityError rather than return a value that is not finite.
  virtual Observables observe() = 0;
  /// A virtual site's force is passed on to its parents, which leaves it none.
  virtual std::vector<Vec3d> forces() = 0;
  /// For systems with a box and no charges. It leaves out restraints, custom forces and the
  /// dispersion correction.
  virtual PerAtomValues per_atom_values() = 0;

  /// The profiles and transport coefficients that the stage asks for, from its steps so far. The
  /// type is in sampling/samples.hpp.
  virtual Samples samples() = 0;

  // Alchemy, for a system with `ForceSettings::alchemy`.

  /// Sets the parameters "lambda.coulomb", "lambda.vdw", "lambda.bonded" and "lambda.restraint" to
  /// those of one of its states. They keep their values from stage to stage.
  virtual void set_alchemical_state(int state) = 0;
  /// The present step's energy in all states, for the cost of about one evaluation. The type is in
  /// forces/alchemy/state_energies.hpp.
  virtual StateEnergies state_energies() = 0;

  // Checkpoints. They hold the state and the forces' saved state under "md/", but no settings: the
  // stage, the seed and the parameters are the caller's to keep.

  virtual void save(Archive& archive) = 0;
  /// Takes the place of `begin`, for the stage that the archive was saved in.
  virtual void restore(const Archive& archive, const Stage& stage, int index) = 0;
  /// Returns to a state that was saved in the present stage, and keeps the parameters.
  virtual void rewind(const Archive& archive) = 0;

  // The rest is for Roil's own code, and may change.

  struct Progress {
    std::int64_t steps;
    bool has_new_grids;
  };
  /// Like `advance`, but it also returns once the box has changed enough to need other grids.
  virtual Progress advance_until_new_grids(std::int64_t steps) = 0;
  /// Goes to a later step without moving an atom. With `is_taken`, the forces count the present
  /// step as one that was taken. Without, it must not have been evaluated.
  virtual void skip_to(std::int64_t step, bool is_taken) = 0;
  virtual Plan plan() const = 0;
  virtual const System& system() = 0;
  virtual Precision precision() const = 0;
};

/// The plan that a context would start `stage` with. It needs no device.
Plan make_plan(const Topology& topology, const Frame& frame, const ForceSettings& forces,
               Precision precision, const Stage& stage);

}  // namespace roil::md
