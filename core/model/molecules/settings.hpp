#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <variant>
#include <vector>

#include "roil/model/molecules/topology.hpp"
#include "roil/model/vec3.hpp"

namespace roil::md {

// Quantities are in the topology's units, so a pressure is an energy over a volume.

enum class Precision { mixed, double_ };
/// `charmm_switch` is CHARMM's switch of the energy, a polynomial in r^2.
enum class LjModifier { none, shift, potential_switch, force_switch, charmm_switch };

/// An energy, and the force that pushes two atoms apart.
struct CurvePoint {
  double energy, force;
};

/// What acts between the atoms of two types. Several terms for one pair of types add up.
struct PairTerm {
  AtomPair types;
  double cutoff;
  /// Whether a constant is taken off so that the energy ends at zero.
  bool shifted;
  /// A curve is tabulated, so any function of the distance will do.
  std::variant<LennardJones, std::function<CurvePoint(double)>> potential;
};

/// A continuum beyond the cutoff, in place of the mesh.
struct ReactionField {
  double dielectric;  ///< May be infinite.
  /// Whether excluded pairs and single atoms feel the field too, as in GROMACS but not OpenMM.
  bool on_excluded_pairs = true;
};

/// In vacuum, which is a frame with no box, all pairs interact and only `reproducible` applies.
struct ForceSettings {
  /// For charges and for the topology's Lennard-Jones table. With neither, it may be zero.
  double cutoff = 0;
  LjModifier lj_modifier = LjModifier::shift;
  double switch_from = 0;
  /// It covers Lennard-Jones terms only, and needs all axes to be periodic.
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
  /// Makes the GPU's sums independent of their order.
  bool reproducible = false;
};

struct Thermostat {
  /// `brownian` is the limit of `langevin` without inertia; `dpd` acts between pairs.
  enum class Type { langevin, v_rescale, nose_hoover, brownian, dpd };
  Type type;
  double temperature;
  /// One over the friction for `langevin` and `brownian`. For `nose_hoover` a period: the first
  /// thermostat's mass is N kT (tau / 2 pi)^2, for N degrees of freedom.
  double tau;
  /// The temperature goes linearly to this one over the stage.
  std::optional<double> final_temperature;
  /// A pair's drag is dpd_friction (1 - r / dpd_cutoff)^2 times its speed of approach.
  double dpd_friction = 0, dpd_cutoff = 0;
};

/// The pressures that a box is held at.
struct BoxPressure {
  static constexpr int fixed = -1;

  BoxPressure(double isotropic)  // NOLINT(google-explicit-constructor)
      : group{0, 0, 0}, target{isotropic, isotropic, isotropic} {}
  BoxPressure(std::array<int, 3> group, Vec3d target) : group(group), target(target) {}

  /// Axes with the same number, from 0 to 2, scale together. One that isn't periodic is `fixed`.
  std::array<int, 3> group;
  Vec3d target;
};

/// Stochastic cell rescaling. It needs a box and a thermostat.
struct Barostat {
  BoxPressure pressure;
  double tau;
  /// Without one, it is measured.
  std::optional<double> compressibility;
};

/// Stretches the box by 1 + rate t along an axis that any barostat leaves fixed.
struct Strain {
  int axis;
  double rate;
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
  std::vector<std::vector<int>> groups;
  double k, target;
  /// The axes that count towards a distance.
  std::array<bool, 3> axes{true, true, true};
};

struct Dynamics {
  double timestep;
  /// Draws new velocities at this temperature.
  std::optional<double> initial_temperature;
  std::optional<Thermostat> thermostat;
  std::optional<Barostat> barostat;
  /// By default it is removed where momentum is conserved: with no bath, restraint or frozen atom.
  std::optional<bool> remove_com_motion;
  std::optional<Strain> strain;
  /// Atoms are slowed so that none moves further in a step.
  std::optional<double> max_move;
  /// The stage's length, for what is ramped over it.
  std::int64_t steps = 1;
  /// A factor on the terms of `pairs`, at the stage's start and at its end.
  std::array<double, 2> pair_scale{1, 1};
};

/// Ends when no atom's force, less the constraints' share, exceeds `max_force`. It leaves the
/// atoms at rest. A goal that is not given follows from the system's measured stiffness.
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

struct Stage {
  std::variant<Dynamics, Minimization> method;
  std::vector<Restraint> restraints;
  std::vector<CollectiveRestraint> collective_restraints;
  /// These move only with the box, and so do all atoms that share a constraint with one.
  std::vector<int> frozen;
  /// If there are any, they take the place of the force settings' for this stage.
  std::vector<PairTerm> pairs;
};

}  // namespace roil::md
