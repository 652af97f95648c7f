#pragma once

// The plain description of a flow. The features fill it in from the deck, and the solvers and
// outputs work from it. It keeps the deck's values so that messages can name their file and line.

#include <cmath>
#include <cstdint>
#include <numbers>
#include <optional>
#include <string>
#include <vector>

#include "roil/driver/simulation.hpp"
#include "roil/flow/lbm/engine.hpp"
#include "roil/flow/spectral/engine.hpp"
#include "roil/fluidsim/setup/domain.hpp"
#include "roil/fluidsim/setup/stage.hpp"
#include "roil/fluidsim/setup/time_varying_field.hpp"
#include "roil/io/deck/deck.hpp"
#include "roil/model/geometry/voxelize/voxelize.hpp"

namespace roil::fluidsim {

/// The lattice's speed of sound, in cells a step.
inline constexpr double sound_speed = std::numbers::inv_sqrt3;

/// Above this Mach number, the lattice's compressibility shows in the results.
inline constexpr double compressible_mach = 0.3;

/// The checkpoint's entry for the lattice's time step.
inline constexpr const char* timestep_entry = "flow/timestep";

/// The solvers' unit of length is a cell, and of density the fluid's. The lattice's unit of time is
/// a step, and the spectral solver's is the deck's. Members are in those units unless they say
/// otherwise.
struct Setup {
  struct Reference {
    /// Both are in the deck's units.
    double velocity, length;
    /// Zero if the deck implies none.
    double temperature_difference;
    Vec3d drag_direction, lift_direction;
  };

  struct Body {
    const deck::Value* keys;
    std::string name;
    /// The finest of `flow.boxes()` that contains the whole body, and the body's voxels in it.
    int enclosing_box;
    fluid::VoxelCounts voxels;
    /// In square cells. A pipe may have no frontal area. The surface area is computed only for a
    /// body with a fixed temperature.
    double frontal_area, reference_area, surface_area;
  };

  struct Scalar {
    std::string name;
    /// The solver holds the difference from this value, so that no digits are spent on the 300 K
    /// that all cells share.
    double offset;
  };

  const deck::Deck& deck;
  Domain domain;
  lbm::Storage storage = lbm::Storage::single;
  /// The number of MPI ranks that share the flow.
  int ranks = 1;
  /// As `--device` gives it. Empty for a job that will run elsewhere.
  std::string device;
  /// The checkpoint that the run resumes from, if any. It is null again once the deck is read.
  const Archive* checkpoint = nullptr;

  /// What the engines are made from. The spectral one reads only the `flow::Description` of `flow`.
  lbm::Settings flow;
  std::optional<spectral::Settings> spectral;

  /// In the deck's units. For the spectral solver, `timestep` stays one.
  double density = 1, timestep = 1;
  /// The key that sets the lattice's time step, or `solver` itself if the step is automatic.
  const deck::Value* timestep_key = nullptr;
  /// Why an automatic step is shorter than that of the default Mach number. Empty if it is not.
  std::string timestep_limited_by;
  /// The lattice resumes a checkpoint that has no `timestep_entry`. Such a run keeps the rules with
  /// which it began: the nominal time step, raised viscosity in every absorbing layer, gravity on
  /// the lattice, no ambient values of scalars and no return of lost mass.
  bool is_legacy = false;

  Reference reference{};
  /// The pressure that balances the uniform forces. It is set even if the lattice carries them.
  lbm::Hydrostatic hydrostatic;
  /// In the deck's units: what a pressure of zero stands for, so that an outlet may be at 1 atm.
  double pressure_offset = 0;

  std::vector<Body> bodies;
  /// The shape of each body, in lattice coordinates.
  std::vector<fluid::Solid> solids;
  /// One for each of `flow.scalars`. The temperature, if there is one, is the first.
  std::vector<Scalar> scalars;

  std::vector<Stage> stages;
  std::vector<driver::StagePlan> plans;
  /// The time between two samples of the running means.
  Interval mean_interval;

  /// The highest speed that the deck prescribes, and the key that prescribes it.
  double max_prescribed_speed = 0;
  const deck::Value* max_speed_key = nullptr;
  /// The prescribed velocities and forces that depend on time.
  std::vector<TimeVaryingField> time_varying;

  /// Whether another seed gives another result.
  bool uses_seed = false;
  /// The warnings that came up while the deck was read.
  std::vector<std::string> warnings;

  bool has_temperature() const { return !scalars.empty() && scalars[0].name == "temperature"; }
  bool has_automatic_timestep() const { return timestep_key == &deck["solver"]; }
  const deck::Value& face_keys(int face) const { return deck["boundaries"][face_names[face]]; }
  spectral::Modes modes() const { return {domain.grid.cells, domain.aspect}; }

  /// On the lattice, a time is rounded to a whole number of steps, which is at least one.
  Interval read_interval(const deck::Value& value) const;
  /// The length of all stages together. A stage of so many adaptive steps counts as zero.
  double run_length() const;
  /// The cells of all levels that no finer ones cover, and their updates in one step of the
  /// coarsest.
  std::int64_t cell_count() const;
  std::int64_t updates_per_step() const;
  /// Whether a body reaches into the absorbing layer of a face.
  bool reaches_absorbing_layer(const fluid::Solid& solid, int face) const;

  /// The solver's units, in the deck's units. In a 2D flow, an area and a mass are per depth.
  double velocity_unit() const { return domain.spacing / timestep; }
  double acceleration_unit() const { return velocity_unit() / timestep; }
  double viscosity_unit() const { return velocity_unit() * domain.spacing; }
  double pressure_unit() const { return density * velocity_unit() * velocity_unit(); }
  double area_unit() const { return std::pow(domain.spacing, domain.dimensions() - 1); }
  double mass_unit() const { return density * area_unit() * domain.spacing; }

  /// The reference velocity in cells a step.
  double reference_speed() const { return reference.velocity / velocity_unit(); }
  double mach() const { return reference_speed() / sound_speed; }
  /// Whether the reference velocity, or the fastest prescribed one, is above Mach `limit`.
  bool reference_exceeds_mach(double limit) const { return mach() > limit * (1 + 1e-9); }
  bool prescribed_exceeds_mach(double limit) const {
    return max_prescribed_speed > limit * sound_speed * (1 + 1e-9);
  }
  double relaxation_time() const { return 3 * flow.viscosity + 0.5; }
  double finest_relaxation_time() const { return 3 * flow.viscosity * flow.finest_scale() + 0.5; }
  double cell_reynolds() const { return reference_speed() / flow.viscosity; }
  double reynolds() const { return cell_reynolds() * reference.length / domain.spacing; }

  /// The label for a result's unit: `si`, or nothing under `units: none`.
  std::string unit(const std::string& si) const { return deck.units.is_reduced() ? "" : si; }
};

}  // namespace roil::fluidsim
