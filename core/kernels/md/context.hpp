#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "roil/device/device.hpp"
#include "roil/md/state/terms.hpp"
#include "roil/model/archive.hpp"
#include "roil/model/molecules/frame.hpp"
#include "roil/model/molecules/settings.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil::md {

/// A symmetric tensor: xx, yy, zz, xy, xz, yz.
using Tensor = std::array<double, 6>;

struct Observables {
  std::array<double, term::count> energy{};
  double dispersion_correction = 0;
  double kinetic_energy = 0;
  double temperature = 0;
  int degrees_of_freedom = 0;
  /// Volume and pressures are zero in vacuum.
  double volume = 0;
  /// From the terms in `energy` alone: no kinetic part and no dispersion correction.
  Tensor virial_pressure{};
  /// With the kinetic part and the dispersion correction.
  double pressure = 0;
  Tensor pressure_tensor{};
  /// The present value of each of the stage's collective restraints.
  std::vector<double> restraint_values;
  /// The largest force, less the constraints' share, and the atom that feels it.
  double max_force = 0;
  int max_force_atom = 0;
};

/// Each atom's share of the potential energy, and of the pressure tensor times the volume.
struct AtomShares {
  std::vector<double> energy;
  std::vector<Tensor> pressure_volume;
};

/// What the engine derives from the settings before it starts.
struct Plan {
  struct Pme {
    double splitting;  ///< Beta in erfc(beta r) / r.
    std::array<int, 3> grid;
    int order;
  };
  std::optional<Pme> pme;  ///< None in vacuum and without charges.
  /// The pair lists' intervals in steps and their radii. They follow the atoms' measured motion.
  int prune_interval = 0, rebuild_interval = 0;
  double inner_radius = 0, outer_radius = 0;
  /// The sum of the large arrays.
  std::size_t device_bytes = 0;
  /// As stated or as measured. Only an engine that has begun a stage has it.
  Calibration calibration;
  /// From `make_plan`: why some atoms lie too far out for the precision, if they do.
  std::optional<std::string> out_of_reach;
};

/// The plan that an engine would start `stage` with. It needs no device.
Plan make_plan(const Topology& topology, const Frame& frame, const ForceSettings& forces,
               Precision precision, const Stage& stage);

/// Molecular dynamics of one system on one device.
class Engine {
 public:
  /// Molecules in `frame` are whole, masses are positive but for virtual sites, and the box is
  /// reduced. With charges, bonded terms or exclusions, the cutoff is at most half of the box's
  /// least periodic height. `device` and `topology` outlive the engine.
  ///
  /// The frame's velocities lag its positions by half of `input_timestep`, which may be zero.
  /// Without one, they lag by half of the first stage's time step.
  static std::unique_ptr<Engine> create(Device& device, const Topology& topology,
                                        const Frame& frame, const ForceSettings& forces,
                                        Precision precision, std::uint64_t seed,
                                        std::optional<double> input_timestep = std::nullopt);
  virtual ~Engine() = default;

  /// Starts the run's stage number `index`: applies the constraints and prepares the velocities.
  /// Before the first stage, `observe` and `forces` describe the frame as it was given.
  /// Throws InputError if a collective restraint has no clear meaning in the present frame.
  virtual void begin(const Stage& stage, int index) = 0;

  /// Takes `steps` steps, and returns how many it took: fewer once a minimisation has converged.
  /// How steps are split over calls has no effect on them. Throws InstabilityError.
  virtual std::int64_t advance(std::int64_t steps) = 0;
  virtual bool converged() const = 0;
  /// In a minimisation: the `max_force` that suits the present state, whatever the stage gives.
  virtual double suitable_max_force() = 0;

  /// Evaluates the present step, and leaves the trajectory as it would have been. Throws
  /// InstabilityError rather than return a value that is not finite.
  virtual Observables observe() = 0;
  /// A virtual site's force is passed on to its parents, which leaves it none.
  virtual std::vector<Vec3d> forces() = 0;
  /// For systems with a box and no charges. It leaves out restraints and the dispersion correction.
  virtual AtomShares atom_shares() = 0;

  /// Starts to copy the present frame, with unwrapped positions, to the host. The result waits for
  /// the copy, on any thread. This call waits while two earlier results are still alive.
  virtual std::function<Frame()> capture(bool velocities) = 0;
  /// The velocities at the positions' own time. Those of `capture` lag by half a step.
  virtual std::vector<Vec3d> velocities_on_step() = 0;

  /// The state, under "md/". `restore` takes the place of `begin` for the stage it was saved in.
  virtual void save(Archive& archive) = 0;
  virtual void restore(const Archive& archive, const Stage& stage, int index) = 0;

  virtual Plan plan() const = 0;
};

}  // namespace roil::md
