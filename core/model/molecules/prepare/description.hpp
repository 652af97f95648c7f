#pragma once

// All that `prepare` takes, as plain data in the model's units. Where an optional setting is empty,
// what the system's file states holds.

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "roil/model/expression.hpp"
#include "roil/model/molecules/prepare/constraints.hpp"
#include "roil/model/molecules/prepare/setting.hpp"
#include "roil/model/molecules/prepare/system.hpp"
#include "roil/model/molecules/settings.hpp"

namespace roil {

template <class T>
using OptionalSetting = std::optional<Setting<T>>;

struct ElectrostaticsSettings {
  enum class Method { pme, reaction_field };

  SourcePlace source;
  /// PME, unless the file states a reaction field.
  OptionalSetting<Method> method;
  /// Of PME: the RMS force error over 1000 kJ/mol/nm, or over 10 in reduced units.
  OptionalSetting<double> tolerance;
  /// The relative permittivity beyond the cutoff of a reaction field. By default infinite.
  OptionalSetting<double> dielectric;
  /// Whether a reaction field acts on excluded pairs too, as in GROMACS but not in OpenMM.
  bool field_acts_on_excluded_pairs = true;
  /// The relative permittivity between charges, which divides all Coulomb forces.
  double permittivity = 1;
};

struct NonbondedSettings {
  SourcePlace source;
  OptionalSetting<double> cutoff;
  OptionalSetting<md::LjModifier> lj_modifier;
  /// Given exactly when `lj_modifier` is a switch.
  OptionalSetting<double> switch_from;
  OptionalSetting<bool> dispersion_correction;
  ElectrostaticsSettings electrostatics;
  double missed_pairs = md::ForceSettings().missed_pairs;
  /// Whether a stage will bring pair potentials of its own, which need a box even in vacuum.
  bool has_stage_pairs = false;
};

/// A named set of atoms for selections: those of `selection` that lie within the ranges.
struct GroupDefinition {
  std::string name;
  SourcePlace source;
  Setting<std::string> selection;
  std::array<std::optional<std::array<double, 2>>, 3> ranges;  ///< Along x, y and z.
  /// A condition on the position inside the box, in the deck's unit of length.
  std::optional<Expression> region;
};

struct SystemSettings {
  OptionalSetting<Periodic> periodic;
  /// How often the system is repeated along each box vector.
  Setting<std::array<int, 3>> copies{{1, 1, 1}};
  std::vector<GroupDefinition> groups;
  NonbondedSettings nonbonded;
  OptionalSetting<Constraints> constraints;
  OptionalSetting<double> hydrogen_mass;
  /// For the energy of the coordinates as they are: nothing is constrained, and no mass is moved.
  bool is_single_point = false;
  /// Whether the masses and the constraints must suit the topology's state B too.
  bool is_alchemical = false;
};

struct SystemDescription {
  MolecularSystem system;
  /// Replaces the system's frame, for example with the last one of an earlier run. It holds either
  /// one copy of the system or all of them.
  OptionalSetting<Frame> start;
  SystemSettings settings;
};

/// The atoms that a selection picks. Throws InputError at its source if it is malformed or empty.
std::vector<int> resolve_selection(const Setting<std::string>& selection, const Topology& topology);

/// Throws InputError if so many copies of `atoms_per_copy` atoms exceed the limit on atoms.
void require_copies_fit(const Setting<std::array<int, 3>>& copies, std::size_t atoms_per_copy);

}  // namespace roil
