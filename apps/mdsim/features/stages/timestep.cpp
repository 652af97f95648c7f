// `timestep`, which makes a stage one of dynamics, and the warning of a step that is too long.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include <fmt/core.h>

#include "roil/driver/deck/common_keys.hpp"
#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/setup/warnings.hpp"
#include "roil/model/molecules/alchemy/end_states.hpp"
#include "roil/model/molecules/bonded/queries.hpp"
#include "roil/model/molecules/describe.hpp"
#include "roil/model/molecules/elements.hpp"
#include "roil/model/molecules/water.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

Key timestep_key() {
  return quantity("timestep", Quantity::time, "the length of a step")
      .about("Usually 2 fs with `h-bonds`, and 4 fs with `hydrogen_mass: 3.024 amu` too.")
      .positive()
      .not_with("minimize");
}

void read_timestep(const Value& stage, const Setup& /*setup*/, md::Stage& settings) {
  const Value* timestep = stage.find("timestep");
  if (!timestep) return;
  settings.method = md::Dynamics{.timestep = timestep->number,
                                 .steps = driver::timed_plan(stage, timestep->number).length.steps};
}

/// The longest time step at which a system is known to be stable, and the motion that sets it.
struct TimestepLimit {
  double timestep = std::numeric_limits<double>::infinity();
  std::string cause;
};

/// Verlet's method needs five steps to a bond's period, which is 2 pi sqrt(reduced mass / k).
TimestepLimit limit_from_bonds(const PreparedSystem& system) {
  const Topology& topology = system.topology;
  std::vector<HarmonicBond> bonds = harmonic_bonds(topology.bonded);
  const std::size_t unchanging = bonds.size();
  if (system.forces.alchemy) {
    for (const HarmonicBond& bond : harmonic_bonds_in_both_states(*system.forces.alchemy))
      bonds.push_back(bond);
  }
  TimestepLimit limit;
  const HarmonicBond* fastest = nullptr;
  for (const HarmonicBond& bond : bonds) {
    const double inverse_mass =
        1 / topology.atoms[bond.atoms[0]].mass + 1 / topology.atoms[bond.atoms[1]].mass;
    const double timestep = 2 * std::numbers::pi / std::sqrt(bond.k * inverse_mass) / 5;
    // A bond to a virtual site moves the site's parents, whose masses this estimate doesn't know.
    if (std::isinf(inverse_mass) || !(timestep < limit.timestep)) continue;
    limit.timestep = timestep;
    fastest = &bond;
  }
  if (!fastest) return limit;
  const auto is_hydrogen = [&](int atom) {
    return topology.atoms[atom].element == element::hydrogen;
  };
  const auto [i, j] = fastest->atoms;
  limit.cause = fmt::format(
      "the bond from {} to {}{}", describe_atom(topology, i), describe_atom(topology, j),
      fastest >= bonds.data() + unchanging ? ", which stays flexible since it changes in state B"
      : is_hydrogen(i) || is_hydrogen(j)   ? ", which 'constraints: h-bonds' would hold fixed"
                                           : "");
  return limit;
}

/// Constrained hydrogens still bend and librate. These limits, in ps, are common practice.
TimestepLimit limit_from_hydrogens(const Topology& topology) {
  const std::vector<bool> in_water = water_atoms(topology);
  // A hydrogen with two constraints can't bend, like those of water.
  std::vector<int> constraints(topology.atoms.size());
  for (const FixedDistance& fixed : topology.coupled_constraints) {
    for (const int atom : fixed.atoms) ++constraints[atom];
  }
  TimestepLimit limit;
  for (std::size_t i = 0; i < topology.atoms.size(); ++i) {
    const Atom& atom = topology.atoms[i];
    if (atom.element != element::hydrogen) continue;
    if (!in_water[i] && constraints[i] < 2 && atom.mass < 1.5) {
      return {0.0025, "light hydrogens, which 'hydrogen_mass: 3.024 amu' would slow down"};
    }
    limit = {0.005, "the swinging of hydrogens"};
  }
  return limit;
}

void warn_of_long_timesteps(const Setup& setup, Warnings& warnings) {
  if (setup.stages.empty()) return;
  const PreparedSystem& system = setup.system;
  const TimestepLimit collisions{0.015 * system.pairs.shortest_time_scale,
                                 "Lennard-Jones collisions"};
  const TimestepLimit limit = std::min(
      {collisions, limit_from_bonds(system), limit_from_hydrogens(system.topology)},
      [](const TimestepLimit& a, const TimestepLimit& b) { return a.timestep < b.timestep; });
  for (const Value& stage : setup.deck["stages"].children) {
    const Value* timestep = stage.find("timestep");
    if (!timestep || timestep->number <= limit.timestep) continue;
    warnings.add(*timestep,
                 fmt::format("{} is too long; the limit is about {}, from {}", timestep->text,
                             system.units.show(limit.timestep, Quantity::time, 2), limit.cause));
  }
}

void describe_dynamics(const Node& stage, driver::Methods& /*methods*/, std::string& sentence) {
  if (stage["minimize"]) return;
  sentence += driver::Methods::opening_for(stage) + " in steps of " + stage["timestep"].text;
}

}  // namespace

Feature timestep_feature() {
  return {.keys = {.stage = {timestep_key()}},
          .read_stage = read_timestep,
          .warn = warn_of_long_timesteps,
          .describe_stage = describe_dynamics};
}

}  // namespace roil::mdsim
