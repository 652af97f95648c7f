#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "roil/md/constraints/update_groups.hpp"
#include "roil/md/state/species.hpp"
#include "roil/model/molecules/frame.hpp"
#include "roil/model/molecules/settings.hpp"

namespace roil::md {

/// A typical atom's diameter and well depth.
struct Scales {
  double length, energy;
};

/// All that stays the same through a stage, or until the first one.
struct System {
  /// `topology` and `input` outlive it.
  System(const Topology& topology, const Frame& input, const ForceSettings& settings,
         std::uint64_t seed, std::optional<Stage> stage, int stage_index);

  int atoms() const { return static_cast<int>(topology.atoms.size()); }
  bool vacuum() const { return !input.box; }
  const Dynamics* dynamics() const {
    return stage ? std::get_if<Dynamics>(&stage->method) : nullptr;
  }
  const Minimization* minimization() const {
    return stage ? std::get_if<Minimization>(&stage->method) : nullptr;
  }
  /// Null unless it is of that type.
  const Thermostat* thermostat(Thermostat::Type type) const;

  /// kT of the thermostat, and zero without one.
  Ramp thermal_energy() const;

  /// The terms of `forces.pairs`, or else those of the Lennard-Jones table.
  std::vector<PairTerm> pair_terms() const;

  const Topology& topology;
  const Frame& input;
  std::uint64_t seed;
  std::optional<Stage> stage;
  int stage_index;
  /// With the stage's pairs, and in vacuum with an infinite cutoff.
  ForceSettings forces;
  bool charged;
  /// Charges with a plain Lennard-Jones table have lists by cluster, and all else lists by atom.
  bool by_atom;
  Species species;
  UpdateGroupTable groups;
  /// The longest cutoff.
  double range;
  Scales scales;
};

}  // namespace roil::md
