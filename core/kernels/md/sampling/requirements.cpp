#include "roil/md/sampling/requirements.hpp"

#include <algorithm>
#include <string_view>
#include <variant>

#include <fmt/core.h>

#include "roil/md/thermostats/registry.hpp"
#include "roil/model/errors.hpp"
#include "roil/model/molecules/bias/biasing.hpp"

namespace roil::md {
namespace {

/// What keeps the energy from being shared out among the atoms, or nothing.
std::string_view obstacle_to_atom_stresses(const Topology& topology) {
  if (std::ranges::any_of(topology.atoms, [](const Atom& atom) { return atom.charge != 0; }))
    return "charges";
  if (!topology.constraints.empty()) return "constraints";
  return topology.virtual_sites.empty() ? "" : "virtual sites";
}

/// What keeps the stage from showing the system's own fluctuations at equilibrium, or nothing.
std::string obstacle_to_green_kubo(const ForceSettings& forces, const Stage& stage) {
  const auto& dynamics = std::get<Dynamics>(stage.method);
  if (const auto& thermostat = dynamics.thermostat) {
    const auto only_scales = []<class T>(const T& /*thermostat*/) { return ScalesVelocities<T>; };
    if (!std::visit(only_scales, make_thermostat(*thermostat)))
      return fmt::format("the friction of a '{}' thermostat", thermostat->type);
    if (thermostat->final_temperature.value_or(thermostat->temperature) != thermostat->temperature)
      return "a changing temperature";
  }
  if (dynamics.barostat) return "a barostat";
  if (dynamics.strain) return "a strain";
  if (dynamics.max_move) return "a limit on the atoms' moves";
  if (dynamics.pair_scale[0] != dynamics.pair_scale[1]) return "a changing potential";
  if (!stage.frozen.empty()) return "frozen atoms";
  if (!dynamics.moving.empty()) return "moving groups";
  if (!dynamics.reservoirs.empty()) return "thermostats on groups, or sources of heat";
  const auto pulls = [](const CollectiveRestraint& restraint) { return restraint.k != 0; };
  if (!stage.restraints.empty() || std::ranges::any_of(stage.collective_restraints, pulls))
    return "restraints";
  if (stage.biasing && (stage.biasing->bias || stage.biasing->host_bias)) return "a bias";
  return stage.forces.empty() && forces.custom_forces.empty() ? "" : "external or custom forces";
}

void require_valid_profile(const ProfileSettings& profile, int atoms) {
  const auto exists = [&](int atom) { return atom >= 0 && atom < atoms; };
  if (profile.axis < 0 || profile.axis > 2 || profile.bins < 1 || profile.bins > max_profile_bins ||
      profile.every < 1 || !(profile.range[0] < profile.range[1]) ||
      !std::ranges::all_of(profile.atoms, exists)) {
    throw InputError("a profile's axis, bins, interval, range or atoms are out of bounds");
  }
}

void require_valid_green_kubo(const Topology& topology, const ForceSettings& forces,
                              const Stage& stage, const GreenKuboSettings& settings) {
  if (settings.every < 1 || settings.lags < 1 || settings.lags > max_lags)
    throw InputError("the interval or the lags of the Green-Kubo sums are out of bounds");
  if (settings.viscosity && forces.periodic != all_periodic)
    throw InputError("a viscosity needs all axes to be periodic");
  if (forces.periodic == Periodic{})
    throw InputError("a thermal conductivity needs a periodic axis");
  if (const auto obstacle = obstacle_to_atom_stresses(topology);
      settings.thermal_conductivity && !obstacle.empty()) {
    throw InputError(fmt::format("Roil has no heat current for a system with {}", obstacle));
  }
  if (const std::string obstacle = obstacle_to_green_kubo(forces, stage); !obstacle.empty())
    throw InputError(fmt::format("the Green-Kubo formulas don't hold with {}", obstacle));
}

}  // namespace

bool has_atom_stresses(const Topology& topology) {
  return obstacle_to_atom_stresses(topology).empty();
}

void require_valid_sampling(const Topology& topology, const Frame& frame,
                            const ForceSettings& forces, const Stage& stage) {
  if (stage.profiles.empty() && !stage.green_kubo) return;
  if (!std::holds_alternative<Dynamics>(stage.method))
    throw InputError("a minimisation can't be sampled");
  if (!frame.box) throw InputError("sampling needs a box, and this system is in vacuum");
  if (forces.alchemy && has_atom_stresses(topology) &&
      (!stage.profiles.empty() || stage.green_kubo->thermal_conductivity)) {
    throw InputError("Roil has no stress or heat current of single atoms in an alchemical system");
  }
  for (const ProfileSettings& profile : stage.profiles)
    require_valid_profile(profile, static_cast<int>(topology.atoms.size()));
  if (stage.green_kubo) require_valid_green_kubo(topology, forces, stage, *stage.green_kubo);
}

}  // namespace roil::md
