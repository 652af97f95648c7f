#pragma once

#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include "roil/driver/program.hpp"
#include "roil/flow/lbm/engine.hpp"
#include "roil/flow/spectral/engine.hpp"
#include "roil/fluidsim/setup/domain.hpp"
#include "roil/fluidsim/setup/time_varying_field.hpp"
#include "roil/model/geometry/voxelize/voxelize.hpp"

namespace roil::fluidsim {

/// The lattice's speed of sound, in cells a step.
inline constexpr double sound_speed = std::numbers::inv_sqrt3;

inline constexpr double default_mach = 0.1;

/// Where a checkpoint has the lattice's time step.
inline constexpr const char* saved_timestep = "flow/timestep";

/// A deck in the engine's terms. The sizes of a step, of a cell and of the density lead back.
struct Setup {
  /// Throws InputError.
  Setup(const deck::Deck& deck, const driver::Options& options);

  const deck::Deck& deck;
  Domain domain;
  lbm::Storage storage;
  /// Those that share the flow.
  int ranks;
  double density, timestep = 1;
  bool is_resumed;
  /// The lattice resumes a checkpoint with no `saved_timestep`. Such a run keeps the rules with
  /// which it began: the step that `pace` gives, viscosity in every absorbing layer, gravity on the
  /// lattice, no ambient values and no return of lost mass.
  bool is_legacy = false;
  /// Why the step is shorter than that of the default Mach number. Empty if it is not.
  std::string step_reason;
  /// That of the uniform forces, even if the lattice carries it.
  lbm::Hydrostatic hydrostatic;
  /// What a pressure of zero stands for, so that an outlet may be at one atmosphere.
  double base_pressure = 0;

  struct Reference {
    double velocity, length;
    /// Zero where the deck implies none.
    double temperature_difference;
    Vec3d drag, lift;
  } reference{};

  struct Body {
    const deck::Value* keys;
    std::string name;
    fluid::VoxelCounts footprint;
    /// In square cells. A pipe may have no frontal area. The last is known only for a body that
    /// holds a temperature.
    double frontal_area, reference_area, surface_area;
  };
  std::vector<Body> bodies;
  /// By body, in lattice coordinates.
  std::vector<fluid::Solid> solids;

  struct Scalar {
    std::string name;
    /// What zero stands for, so that no digits go to the 300 K that all cells share.
    double base;
  };
  /// The temperature comes first.
  std::vector<Scalar> scalars;

  /// The spectral solver takes only what all flows have from the first, and its unit of time is the
  /// deck's.
  lbm::Settings flow;
  std::optional<spectral::Settings> spectral;
  std::vector<driver::StagePlan> plans;
  /// The highest speed that the deck prescribes, in cells a step, and the key that does.
  double top_speed = 0;
  const deck::Value* fastest = nullptr;
  /// The prescribed velocities and forces that depend on time.
  std::vector<Drive> drives;
  std::vector<std::string> warnings;

  bool has_temperature() const { return deck.root.find("temperature") != nullptr; }
  /// The key that sets the time step, or `solver` itself where none does.
  const deck::Value& pace() const;
  bool has_default_step() const { return &pace() == &deck["solver"]; }
  /// The one that it asks for. By default that is only the longest.
  double nominal_timestep() const;
  std::int64_t steps_in(const deck::Value& interval) const;
  /// Of all stages, in the solver's unit of time.
  double run_length() const;

  /// A lattice unit of each, in the deck's units. In a flat flow the mass is per depth.
  double velocity_unit() const { return domain.spacing / timestep; }
  double acceleration_unit() const { return velocity_unit() / timestep; }
  double viscosity_unit() const { return velocity_unit() * domain.spacing; }
  double pressure_unit() const { return density * velocity_unit() * velocity_unit(); }
  double area_unit() const { return std::pow(domain.spacing, domain.dimensions() - 1); }
  double mass_unit() const { return density * area_unit() * domain.spacing; }

  /// In cells a step.
  double reference_speed() const { return reference.velocity / velocity_unit(); }
  double mach() const { return reference_speed() / sound_speed; }
  double relaxation_time() const { return 3 * flow.viscosity + 0.5; }
  double cell_reynolds() const { return reference_speed() / flow.viscosity; }
  double reynolds() const { return cell_reynolds() * reference.length / domain.spacing; }

  /// `si`, or nothing under `units: none`.
  std::string unit(const std::string& si) const { return deck.units.is_reduced() ? "" : si; }
};

/// The parts of making a Setup, in their order.
void limit_tracers(const deck::Deck& deck);
void read_spectral(Setup& setup, const driver::Options& options);
void read_bodies(Setup& setup);
void read_faces(Setup& setup);
void read_body_motions(Setup& setup);
void read_scalars(Setup& setup);
void take_out_weight(Setup& setup);
void read_spectral_forces(Setup& setup);
void read_earlier_flow(Setup& setup);
void read_tracers(Setup& setup);

/// Whether a body reaches into the absorbing layer of a face.
bool reaches_layer(const Setup& setup, const fluid::Solid& solid, int face);

/// Requires a name that can be a file's or a column's.
void check_name(const deck::Value& value, const std::string& name);

}  // namespace roil::fluidsim
