#pragma once

// The settings of a molecular simulation: its forces, and what each stage does. Quantities are in
// the topology's units, so a pressure is an energy over a volume.

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "roil/model/molecules/topology.hpp"
#include "roil/model/vec3.hpp"

namespace roil {
struct Alchemy;
struct GeneralizedBorn;
}  // namespace roil

namespace roil::md {

class Force;
struct Biasing;

/// `mixed` computes forces in single precision, and keeps positions and sums in double.
enum class Precision { mixed, double_ };

/// How the Lennard-Jones potential is brought to zero at the cutoff. `charmm_switch` is CHARMM's
/// switch of the energy, a polynomial in r^2.
enum class LjModifier { none, shift, potential_switch, force_switch, charmm_switch };

/// An energy, and the force that pushes two atoms apart.
struct CurvePoint {
  double energy, force;
};

/// What acts between the atoms of two types. Several terms for one pair of types add up.
struct PairTerm {
  AtomPair types;
  double cutoff;
  /// Whether a constant is subtracted so that the energy is zero at the cutoff.
  bool shifted;
  /// A curve is tabulated, so any function of the distance will do.
  std::variant<LennardJones, std::function<CurvePoint(double)>> potential;
};

/// A dielectric continuum beyond the cutoff, in place of PME.
struct ReactionField {
  double dielectric;  ///< May be infinite.
  /// Whether excluded pairs and single atoms feel the field too, as in GROMACS but not OpenMM.
  bool on_excluded_pairs = true;
};

/// Makes a force in its initial state. It needs no device, and may be called many times.
using ForceFactory = std::function<std::unique_ptr<Force>()>;

/// In vacuum, which is a frame with no box, all pairs interact, and only `reproducible`,
/// `custom_forces` and `implicit_solvent` apply.
struct ForceSettings {
  /// For charges and for the topology's Lennard-Jones table. With neither, it may be zero.
  double cutoff = 0;
  LjModifier lj_modifier = LjModifier::shift;
  /// The distance at which a switching modifier starts.
  double switch_from = 0;
  /// The long-range correction covers Lennard-Jones terms only, and needs all axes to be periodic.
  bool dispersion_correction = true;
  /// The RMS error of the electrostatic force on an atom.
  double pme_force_error = 0.5;
  /// Pairs per atom that may have crossed the cutoff unlisted just before a list is renewed.
  double missed_pairs = 0.005;
  std::optional<ReactionField> reaction_field;
  /// If there are any, they take the place of the topology's Lennard-Jones table.
  std::vector<PairTerm> pairs;
  /// Atoms may leave the box along an axis that isn't periodic. PME needs all three.
  std::array<bool, 3> periodic{true, true, true};
  /// With 2, all atoms share one z, and stay in that plane. There must be no constraints.
  int dimensions = 3;
  /// Makes the GPU's sums independent of their order.
  bool reproducible = false;
  /// Forces that act in addition to the built-in ones, in all stages.
  std::vector<ForceFactory> custom_forces;
  /// Null without one. A system with a box can have none.
  std::shared_ptr<const GeneralizedBorn> implicit_solvent;
  /// Null unless the system has alchemical states. It applies in vacuum too.
  std::shared_ptr<const Alchemy> alchemy;
};

struct Thermostat {
  /// As in a deck: "langevin", "v-rescale", "nose-hoover", "brownian" or "dpd".
  std::string type;
  double temperature;
  /// The relaxation time. For "langevin" and "brownian" it is one over the friction, and for
  /// "nose-hoover" the period of the kinetic energy's oscillation.
  double tau;
  /// The temperature goes linearly to this one over the stage.
  std::optional<double> final_temperature;
  /// Further numbers that the type may need, by their keys in a deck: "dpd" needs "friction" and
  /// "cutoff".
  std::map<std::string, double> options;
};

/// The pressures that a box is held at.
struct BoxPressure {
  static constexpr int fixed = -1;

  BoxPressure(double isotropic)  // NOLINT(google-explicit-constructor)
      : group{0, 0, 0}, target{isotropic, isotropic, isotropic} {}
  BoxPressure(std::array<int, 3> group, Vec3d target) : group(group), target(target) {}

  /// Axes with the same number, from 0 to 2, scale together. An axis that keeps its length, as any
  /// that isn't periodic must, is `fixed`.
  std::array<int, 3> group;
  Vec3d target;
  /// The shears xy, xz and yz that are free, and the pressure tensor's components that they keep.
  std::array<bool, 3> shears{};
  Vec3d shear_target{};
};

/// Stochastic cell rescaling. It needs a box and a thermostat.
struct Barostat {
  BoxPressure pressure;
  double tau;
  /// If none is given, it is measured on the system.
  std::optional<double> compressibility;
};

/// Strains, or their rates: xx, yy, zz, xy, xz and yz. The shear xy moves x in proportion to y, and
/// needs both axes to be periodic.
using StrainTensor = std::array<double, 6>;

/// Deforms the box by 1 + rate t, in components that any barostat leaves fixed.
struct Strain {
  /// A stretch along one axis, which leaves the velocities alone.
  int axis;
  double rate;
  /// If given, these take its place, and the atoms follow the SLLOD equations. Velocities are then
  /// relative to the flow.
  std::optional<StrainTensor> rates;
  /// Deforms by exp(rate t) instead.
  bool is_true_strain = false;

  StrainTensor tensor() const {
    if (rates) return *rates;
    StrainTensor along_axis{};
    along_axis[axis] = rate;
    return along_axis;
  }
};

/// Atoms that keep a velocity, whatever forces they feel. They count in no temperature. All atoms
/// that share a constraint with one move too.
struct MovingGroup {
  std::vector<int> atoms;
  Vec3d velocity;
};

/// Exchanges heat with those of its atoms that are in its region. Atoms that share a constraint go
/// with the first of them, and by their centre of mass. An atom that fits several reservoirs
/// belongs to the first.
struct Reservoir {
  /// The most that a stage can have.
  static constexpr int max_count = 8;

  std::vector<int> atoms;
  /// The range to lie in along x, y and z, if any. It repeats with the box.
  std::array<std::optional<std::array<double, 2>>, 3> region;
  /// Of the type "langevin", "v-rescale" or "nose-hoover".
  std::optional<Thermostat> thermostat;
  /// Without a thermostat, the energy that it puts in per time. A sink's is negative.
  double power = 0;
};

/// E = k/2 |r - reference|^2 for each atom. The reference points follow the box.
struct Restraint {
  enum class Reference { stage_start, input };
  std::vector<int> atoms;
  double k;
  Reference reference = Reference::stage_start;
  /// Factors on `k` along x, y and z.
  Vec3d weights{1, 1, 1};
};

/// E = k/2 (value - target)^2. The value is a function of the centres of mass of groups of atoms:
/// for one group, its distance from where the stage found it; for two, their distance; for four,
/// their dihedral angle.
struct CollectiveRestraint {
  /// A wall acts only below or above the target. The `linear` energy is k times the value.
  enum class Shape { harmonic, lower_wall, upper_wall, linear };
  /// A `relative` target counts from the value at the stage's start. An `approaching` one starts at
  /// that value, and is reached at the stage's end.
  enum class Start { fixed, relative, approaching };

  std::vector<std::vector<int>> groups;
  double k, target;
  /// The axes that count towards a distance.
  std::array<bool, 3> axes{true, true, true};
  /// In place of `groups`: the index of one of the variables of `Stage::biasing`.
  std::optional<int> variable;
  Shape shape = Shape::harmonic;
  /// How far the target moves over the stage, at a steady rate.
  double travel = 0;
  Start start = Start::fixed;
  /// If given, this takes the place of "collective_restraints.N" in the names of its parameters.
  std::string name;
};

struct Dynamics {
  double timestep;
  /// Draws new velocities at this temperature.
  std::optional<double> initial_temperature;
  std::optional<Thermostat> thermostat;
  std::optional<Barostat> barostat;
  /// By default the centre of mass's motion is removed where momentum is conserved: with no
  /// friction, external restraint, frozen atom or custom force.
  std::optional<bool> remove_com_motion;
  std::optional<Strain> strain;
  /// Atoms are slowed so that none moves further in a step.
  std::optional<double> max_move;
  /// The stage's length, which sets the slope of `final_temperature` and `pair_scale`.
  std::int64_t steps = 1;
  /// A factor on the terms of `pairs`, at the stage's start and at its end.
  std::array<double, 2> pair_scale{1, 1};
  std::vector<MovingGroup> moving;
  /// Those with a thermostat take the place of `thermostat`.
  std::vector<Reservoir> reservoirs;
};

/// Ends when no atom's force, less the constraints' share, exceeds `max_force`. It leaves the
/// atoms at rest. `md::minimize` derives a goal that is not given from the measured stiffness.
struct Minimization {
  std::optional<double> max_force;
  /// Relaxes the box too, until its pressures are within `pressure_tolerance` of these.
  std::optional<BoxPressure> pressure;
  std::optional<double> pressure_tolerance;
};

/// The settings that a stage may leave open, to be measured on the system. Each is zero in a stage
/// that has no use for it.
struct Calibration {
  double compressibility = 0, max_force = 0, pressure_tolerance = 0;

  friend bool operator==(const Calibration&, const Calibration&) = default;
};

/// A measured setting stays as it is until a new measurement differs by more than a factor of two.
inline bool is_outdated(double in_use, double measured) {
  return !(measured <= 2 * in_use && in_use <= 2 * measured);
}

/// Averages over a stage of dynamics, in slabs across an axis of the box.
struct ProfileSettings {
  std::vector<int> atoms;
  int axis, bins;
  /// The steps between samples.
  std::int64_t every;
  /// The part of the axis that the bins cover, in units of the box's height.
  std::array<double, 2> range{0, 1};
};

/// Transport coefficients from the fluctuations in a stage of dynamics.
struct GreenKuboSettings {
  bool viscosity, thermal_conductivity;
  /// The steps between samples, and the longest lag in samples.
  std::int64_t every;
  int lags;
};

struct Stage {
  std::variant<Dynamics, Minimization> method;
  std::vector<Restraint> restraints;
  std::vector<CollectiveRestraint> collective_restraints;
  /// Atoms that move only with the box. All atoms that share a constraint with one are frozen too.
  std::vector<int> frozen;
  /// If there are any, they take the place of ForceSettings::pairs in this stage.
  std::vector<PairTerm> pairs;
  /// Engineering strains that the box and the atoms get at once, when the stage starts.
  std::optional<StrainTensor> deformation;
  /// Forces that act in this stage alone, such as indenters and walls.
  std::vector<ForceFactory> forces;
  std::vector<ProfileSettings> profiles;
  std::optional<GreenKuboSettings> green_kubo;
  /// A factor on the force constants of the topology's dihedral restraints.
  double dihedral_restraint_factor = 1;
  /// Named variables and the biases on them, or null. The type is in bias/biasing.hpp.
  std::shared_ptr<const Biasing> biasing;
};

}  // namespace roil::md
