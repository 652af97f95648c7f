#include "roil/mdsim/windows/sampled_stages.hpp"

#include <algorithm>

namespace roil::mdsim {
namespace {

/// Zero unless the stage is in equilibrium at one temperature.
double steady_temperature(const md::Stage& stage) {
  const auto* dynamics = std::get_if<md::Dynamics>(&stage.method);
  if (!dynamics || dynamics->strain || !dynamics->moving.empty() || dynamics->max_move ||
      dynamics->pair_scale[0] != dynamics->pair_scale[1]) {
    return 0;
  }
  const auto moves = [](const md::CollectiveRestraint& restraint) { return restraint.travel != 0; };
  if (std::ranges::any_of(stage.collective_restraints, moves)) return 0;
  std::vector<std::optional<md::Thermostat>> thermostats;
  if (dynamics->thermostat) thermostats.push_back(dynamics->thermostat);
  for (const md::Reservoir& reservoir : dynamics->reservoirs)
    thermostats.push_back(reservoir.thermostat);
  const double temperature =
      !thermostats.empty() && thermostats[0] ? thermostats[0]->temperature : 0;
  const auto holds_it = [&](const std::optional<md::Thermostat>& thermostat) {
    return thermostat && !thermostat->final_temperature && thermostat->temperature == temperature;
  };
  return std::ranges::all_of(thermostats, holds_it) ? temperature : 0;
}

void require_common_references(const deck::Value& stage) {
  const deck::Value* restraints = stage.find("restraints");
  if (!restraints) return;
  for (const deck::Value& restraint : restraints->children) {
    if (restraint["reference"].text != "stage-start") continue;
    restraint.fail(
        "would hold each window at other positions, which spoils the free energy; give "
        "'reference: input'");
  }
}

void require_common_targets(const deck::Value& stage) {
  const deck::Value* restraints = stage.find("collective_restraints");
  if (!restraints) return;
  for (const deck::Value& restraint : restraints->children) {
    const deck::Value *relative = restraint.find("relative"), *type = restraint.find("type");
    const bool is_tether = type && type->text == "center-of-mass" && restraint["k"].number > 0;
    if (!is_tether && !(relative && relative->flag)) continue;
    restraint.fail(
        "would hold each window elsewhere, which spoils the free energy; restrain a variable to a "
        "fixed target");
  }
}

}  // namespace

SampledStages::SampledStages(const Setup& setup, const Windows& windows) : kt(setup.stages.size()) {
  for (int stage = 0; stage < std::ssize(kt); ++stage) {
    if (windows.acts_in && !windows.acts_in(stage)) continue;
    kt[stage] = setup.system.topology.boltzmann * steady_temperature(setup.stages[stage]);
    if (kt[stage] > 0) last = stage;
  }
  if (last > 0) require_common_references(setup.stage_keys(last));
  if (last > 0) require_common_targets(setup.stage_keys(last));
}

}  // namespace roil::mdsim
