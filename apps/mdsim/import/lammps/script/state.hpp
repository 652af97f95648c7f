#pragma once

// All that a LAMMPS script has set up so far. Numbers are in the script's units. One that only
// running the simulation would tell is NaN.

#include <array>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "roil/io/formats/lammps/data_file.hpp"
#include "roil/mdsim/import/common/job.hpp"
#include "roil/mdsim/import/lammps/script/script_line.hpp"
#include "roil/model/molecules/builders/sample.hpp"

namespace roil::mdsim::importer {

/// Whether each atom belongs to a set.
using AtomMask = std::vector<bool>;

struct ScriptVariable {
  std::string style;
  /// A formula or a text, or the values that `next` goes through.
  std::vector<std::string> values;
  std::size_t current = 0;
};

struct ScriptLattice {
  UnitCell cell;  ///< Scaled and turned.
  Vec3d origin{};
  Vec3d spacing{1, 1, 1};  ///< The unit of lengths under `units lattice`.
  Entry keys;              ///< Those of a `fill` step, but for the origin.
};

struct ScriptRegion {
  /// The condition on x, y and z, given the position of the corner of Roil's box.
  std::function<std::string(Vec3d corner)> formula;
  /// Of a block or a prism. They may be infinite.
  std::optional<std::array<Vec3d, 2>> bounds;
  Vec3d tilt{};
};

struct AtomGroup {
  AtomMask mask;
  /// A condition that may pick these atoms, alone or together with their types.
  std::string formula;
  /// If it was chosen by position after dynamics: the command that did that.
  std::optional<Command> moved;
};

/// What a `velocity` command or a run has left some atoms with.
struct AtomVelocity {
  enum class Kind { uniform, drawn, unknown } kind = Kind::uniform;
  Vec3d value{};
  double temperature = 0;
  /// The command, until a run of dynamics has started from these velocities.
  std::optional<Command> pending;
};

struct ScriptAtoms {
  /// The atoms as they start, with the box's corner at the origin, and in the deck's order.
  SampleAtoms sample;
  Vec3d corner{};
  int type_count = 0;
  std::vector<int> ids, molecules;
  std::map<int, double> masses, charges;  ///< By type, where the script gives them.
  std::vector<std::string> elements;      ///< Those of a many-body potential, if it names any.
  std::unique_ptr<lammps::DataFile> data;
  bool has_charges = false, is_replicated = false;
  std::optional<std::array<Vec3d, 2>> created_bounds;  ///< Those of the region of `create_box`.
  std::string place;

  std::map<std::string, AtomGroup> groups;
  std::vector<AtomVelocity> velocities{1};
  std::vector<int> velocity_of;  ///< For each atom, an index into `velocities`.

  /// The deck's groups, and whether any selection depends on the order of the atoms.
  std::map<std::string, AtomMask> deck_groups;
  bool uses_order = false;

  std::size_t size() const { return sample.types.size(); }
};

struct PairCoefficient {
  Command command;
  std::string style;
  std::size_t first;  ///< The column of the first coefficient.
  std::array<std::vector<int>, 2> types;
  bool is_from_file = false;
};

struct ScriptForces {
  std::optional<Command> pair_style, kspace_style;
  std::optional<Command> slab;  ///< The `kspace_modify` that asks for the slab correction.
  /// By name: a style's own arguments, as if it were the whole `pair_style` command.
  std::map<std::string, Command> pair_styles;
  bool is_hybrid = false, is_overlay = false;
  std::vector<PairCoefficient> pair_coefficients;
  bool shifts = false, has_tail = false;
  std::string mixing;
  double permittivity = 1;
  /// What `fix adapt` has left the coefficients of `pair_style soft` at.
  std::optional<double> soft_strength;
  /// Those of bonds, angles, dihedrals and impropers.
  std::array<std::optional<Command>, 4> bonded_styles;
  /// Keys that don't depend on the pair style, such as `forces.special_bonds`.
  Entry keys;
  /// The pair potentials of the first run, and its shift if it has any.
  std::optional<Entry> first_pairs;
  std::optional<bool> first_shift;

  /// The pair style that has a Coulomb term, or null.
  const Command* coulomb_style() const;
  bool has_coulomb() const { return coulomb_style() != nullptr; }
};

/// A fix, a compute or a dump.
struct ScriptObject {
  Command command;
  std::string id, group, style;
  Vec3d spacing;            ///< The lattice's, when it was defined.
  std::size_t runs_before;  ///< The number of stages before it was defined.
  std::string temperature;  ///< The compute that `fix_modify` gave it.
};

struct ScriptClock {
  double step = 0, time = 0, timestep = 0.005;
  /// During a run: its first step, and the steps between which ramps go.
  double run_start = NAN, ramp_start = NAN, ramp_stop = NAN;
  /// During a run: whether `step` is the script's, or only counts from the run's start.
  bool is_step_known = true;
};

struct ScriptState {
  Job job;
  std::filesystem::path folder;
  std::string units = "lj", atom_style = "atomic", boundary_place;
  int dimensions = 3;
  /// For each axis, the letters of its lower and upper boundary.
  std::array<std::string, 3> boundary{"pp", "pp", "pp"};
  std::map<std::string, ScriptVariable> variables;
  std::size_t evaluations = 0;
  ScriptClock clock;

  std::optional<ScriptLattice> lattice;
  std::map<std::string, ScriptRegion> regions;
  std::optional<ScriptAtoms> atoms;
  /// The box as it is now.
  Vec3d low{}, high{}, tilt{};
  /// The strains of `change_box` since the last run.
  std::optional<Entry> deformation;
  std::size_t stage_count = 0;
  bool has_run = false, has_run_dynamics = false;
  /// Whether the atoms may have a net momentum that is meant to last.
  bool has_drift = false;
  /// The temperature that the last dynamics had, if a minimisation has brought the atoms to rest.
  double last_temperature = NAN;
  bool has_lost_velocities = false;
  std::optional<Command> velocity_ramp;

  ScriptForces forces;
  std::vector<ScriptObject> fixes, computes, dumps;
  std::optional<Command> thermo;
  /// The commands that only print or write, and have no counterpart.
  std::set<std::string> left_out;

  Vec3d spacing() const { return lattice ? lattice->spacing : Vec3d{1, 1, 1}; }
  Periodic periodic() const;
  /// A value with its unit. In `dimension`, L, T, E, P, M, K, Q and V stand for the units of
  /// length, time, energy, pressure, mass, temperature, charge and voltage, as in "E/L^2".
  std::string show(double value, std::string_view dimension) const;
  std::string show(Vec3d vector, std::string_view dimension) const;
  std::string unit(std::string_view dimension) const;

  /// Both fail if there is no box yet, or no such thing.
  ScriptAtoms& require_atoms(const Command& command);
  const ScriptRegion& region(const Command& command, std::size_t column) const;
  /// The path, from the current folder, of a file that the script names.
  std::string find_file(const Command& command, std::size_t column) const;
  void leave_out(const Command& command);
};

/// The product of two vectors, component by component.
inline Vec3d scaled_by(Vec3d a, Vec3d b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }

/// The unit of a command's lengths: the lattice's `spacing`, unless it has the keyword `units box`.
Vec3d length_scale(const Command& command, const std::map<std::string, std::size_t>& keywords,
                   Vec3d spacing);

bool is_shrink_wrapped(const ScriptState& state, int axis);

const ScriptObject* find_object(const std::vector<ScriptObject>& objects, std::string_view id);

/// The types, from 0, that a word such as "2", "2*4", "*" or a label names.
std::vector<int> read_types(ScriptState& state, const Command& command, std::size_t column,
                            lammps::Kind kind = lammps::atom_kind);

}  // namespace roil::mdsim::importer
