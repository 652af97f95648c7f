#pragma once

// The host's description of what is simulated in one stage, with all that follows from it.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "roil/md/constraints/update_groups.hpp"
#include "roil/md/state/observables.hpp"
#include "roil/md/state/species.hpp"
#include "roil/md/thermostats/registry.hpp"
#include "roil/model/molecules/frame.hpp"
#include "roil/model/molecules/settings.hpp"

namespace roil::md {

/// The names of the integrator's parameters.
namespace parameter {
inline constexpr const char *temperature = "temperature", *max_force = "max_force",
                            *pressure_tolerance = "pressure_tolerance";

inline bool is_of_integrator(const std::string& name) {
  return name == temperature || name == max_force || name == pressure_tolerance;
}
}  // namespace parameter

/// A typical atom's diameter and well depth. Limits are stated in these, to suit any units.
struct Scales {
  double length, energy;
};

/// A thermostat's temperature times `factor`, over a stage of `steps`.
Ramp temperature_ramp(const Thermostat& thermostat, double factor, std::int64_t steps);

/// Before the first stage there is no `stage`, and the system can only be evaluated.
struct System {
  /// `topology` and `input` outlive it.
  System(const Topology& topology, const Frame& input, const ForceSettings& settings,
         std::uint64_t seed, std::optional<Stage> stage, int stage_index);

  int atoms() const { return static_cast<int>(topology.atoms.size()); }
  bool vacuum() const { return !input.box; }
  /// Each of these three is null where the stage has none.
  const Dynamics* dynamics() const {
    return stage ? std::get_if<Dynamics>(&stage->method) : nullptr;
  }
  const Minimization* minimization() const {
    return stage ? std::get_if<Minimization>(&stage->method) : nullptr;
  }
  const DpdThermostat* dpd() const {
    return thermostat ? std::get_if<DpdThermostat>(&*thermostat) : nullptr;
  }

  /// Which of the shears xy, xz and yz may change while the stage steps.
  std::array<bool, 3> shears() const;
  bool can_shear() const { return shears() != std::array<bool, 3>{}; }

  /// The thermostat's temperature times `factor`, or else the mean of those of the reservoirs, or
  /// else zero.
  Ramp temperature(double factor = 1) const;
  Ramp thermal_energy() const { return temperature(topology.boltzmann); }

  /// The value that a parameter was set to, or else `initial`.
  double parameter_or(const std::string& name, double initial) const {
    const auto found = changed_parameters.find(name);
    return found == changed_parameters.end() ? initial : found->second;
  }

  /// The terms of `forces.pairs`, or else those of the topology's Lennard-Jones table.
  std::vector<PairTerm> pair_terms() const;

  const Topology& topology;
  const Frame& input;
  /// These two are all that changes within a stage.
  std::uint64_t seed;
  NamedValues changed_parameters;
  std::optional<Stage> stage;
  int stage_index;
  std::optional<AnyThermostat> thermostat;
  /// With the stage's pairs, and in vacuum with an infinite cutoff.
  ForceSettings forces;
  bool charged;
  /// Whether each atom has a neighbour list. Systems with a plain Lennard-Jones table and charges
  /// or Lennard-Jones PME, and systems in vacuum, have a list for each cluster instead.
  bool by_atom;
  Species species;
  UpdateGroupTable groups;
  /// The longest cutoff.
  double range;
  Scales scales;
};

}  // namespace roil::md
