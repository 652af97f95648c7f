#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "roil/driver/deck/common_keys.hpp"
#include "roil/io/deck/defaults.hpp"
#include "roil/mdsim/system/settings.hpp"

namespace roil::mdsim {
namespace {

using deck::Value;

int axis_of(const Value& name) { return name.text[0] - 'x'; }

std::optional<double> read_optional(const Value& record, std::string_view name) {
  const Value* value = record.find(name);
  return value ? std::optional(value->number) : std::nullopt;
}

/// The record's `axes`, or else `by_default`.
std::array<bool, 3> read_axes(const Value& record, std::array<bool, 3> by_default) {
  const Value* list = record.find("axes");
  if (!list) return by_default;
  std::array<bool, 3> axes{};
  for (const Value& name : list->children) axes[axis_of(name)] = true;
  return axes;
}

/// A bath overshoots if it is asked to act within fewer.
constexpr int least_bath_steps = 20;

double read_slow_time(const Value& tau, double timestep) {
  if (tau.number < least_bath_steps * timestep * (1 - 1e-9)) {
    tau.fail(
        fmt::format("{} is too short; it must span {} time steps", tau.text, least_bath_steps));
  }
  return tau.number;
}

/// Under a strain the free sides lag by as much as the box is strained in `tau`, which is to be
/// far less than any elastic range.
double tau_under_strain(const md::Strain& strain, double timestep) {
  constexpr double most_lag = 1e-4, usual_tau = 2;
  return std::max(least_bath_steps * timestep,
                  std::min(usual_tau, most_lag / std::abs(strain.rate)));
}

md::Thermostat read_thermostat(const Value& bath, double timestep, const System& system) {
  using Type = md::Thermostat::Type;
  md::Thermostat thermostat{bath["type"].pick<Type>({{"langevin", Type::langevin},
                                                     {"v-rescale", Type::v_rescale},
                                                     {"nose-hoover", Type::nose_hoover},
                                                     {"brownian", Type::brownian},
                                                     {"dpd", Type::dpd}}),
                            bath["temperature"].number};
  if (const Value* end = bath.find("final_temperature")) thermostat.final_temperature = end->number;
  if (thermostat.type == Type::dpd) {
    if (!system.frame.box) bath.fail("needs a cutoff, and this system is in vacuum");
    thermostat.dpd_friction = bath["friction"].number;
    thermostat.dpd_cutoff = bath["cutoff"].number;
    thermostat.tau = timestep;
    require_room(bath["cutoff"], thermostat.dpd_cutoff, system);
  } else if (thermostat.type == Type::nose_hoover) {
    if (thermostat.temperature == 0 || thermostat.final_temperature == 0.0) {
      bath.fail("'nose-hoover' needs temperatures above zero");
    }
    thermostat.tau = read_slow_time(bath["tau"], timestep);
  } else {
    thermostat.tau = bath.find("tau") ? bath["tau"].number : 1 / bath["friction"].number;
  }
  return thermostat;
}

/// `free` has the axes whose length nothing else sets.
md::BoxPressure read_pressure(const Value& keys, std::array<bool, 3> free) {
  if (free == Periodic{}) keys.fail("needs a periodic box, with an axis that is free to change");
  const std::array<bool, 3> axes = read_axes(keys, free);
  md::BoxPressure box(
      keys["coupling"].pick<std::array<int, 3>>(
          {{"isotropic", {0, 0, 0}}, {"semi-isotropic", {0, 0, 1}}, {"per-axis", {0, 1, 2}}}),
      {});
  for (int axis = 0; axis < 3; ++axis) {
    box.target[axis] = keys["pressure"].item(axis).number;
    if (!axes[axis]) {
      box.group[axis] = md::BoxPressure::fixed;
      continue;
    }
    if (!free[axis]) keys["axes"].fail(fmt::format("{} is strained, or not periodic", "xyz"[axis]));
    for (int other = 0; other < axis; ++other) {
      if (box.group[other] != box.group[axis] || box.target[other] == box.target[axis]) continue;
      keys["pressure"].fail(fmt::format(
          "{} and {} scale together, so they need one pressure; 'coupling' can part them",
          "xyz"[other], "xyz"[axis]));
    }
  }
  return box;
}

md::Strain read_strain(const Value& keys, double duration, const System& system) {
  const md::Strain strain{axis_of(keys["axis"]), keys["rate"].number};
  if (!system.periodic[strain.axis]) keys["axis"].fail("this axis is not periodic");
  if (1 + strain.rate * duration <= 0) keys["rate"].fail("leaves no box before the stage ends");
  return strain;
}

md::Dynamics read_dynamics(const Value& stage, const System& system) {
  md::Dynamics dynamics{.timestep = stage["timestep"].number};
  dynamics.steps = driver::timed_plan(stage, dynamics.timestep).length.steps;
  if (const Value* velocities = stage.find("velocities")) {
    dynamics.initial_temperature = (*velocities)["temperature"].number;
  }
  if (const Value* bath = stage.find("thermostat")) {
    dynamics.thermostat = read_thermostat(*bath, dynamics.timestep, system);
  }
  Periodic free = system.periodic;
  if (const Value* strain = stage.find("strain")) {
    dynamics.strain = read_strain(*strain, dynamics.steps * dynamics.timestep, system);
    free[dynamics.strain->axis] = false;
  }
  if (const Value* bath = stage.find("barostat")) {
    const Value* tau = bath->find("tau");
    dynamics.barostat = {read_pressure(*bath, free),
                         tau ? read_slow_time(*tau, dynamics.timestep)
                             : tau_under_strain(dynamics.strain.value(), dynamics.timestep),
                         read_optional(*bath, "compressibility")};
  }
  if (const Value* remove = stage.find("remove_com_motion")) {
    dynamics.remove_com_motion = remove->flag;
  }
  if (const Value* limit = stage.find("max_move")) dynamics.max_move = limit->number;
  if (const Value* scale = stage.find("pair_scale")) {
    dynamics.pair_scale = {scale->item(0).number, scale->item(1).number};
  }
  return dynamics;
}

md::Minimization read_minimization(const Value& keys, const System& system) {
  md::Minimization minimization{read_optional(keys, "max_force")};
  if (const Value* box = keys.find("box")) {
    minimization.pressure = read_pressure(*box, system.periodic);
    minimization.pressure_tolerance = read_optional(*box, "tolerance");
  }
  return minimization;
}

std::vector<md::Restraint> read_restraints(const Value& stage, const System& system) {
  using Reference = md::Restraint::Reference;
  std::vector<md::Restraint> restraints;
  const Value* factor = stage.find("topology_restraints");
  if (factor && factor->number > 0 && system.restraints.empty()) {
    factor->fail("the topology has no position restraints; does system.defines lack POSRES?");
  }
  if (factor && factor->number > 0) {
    for (const PositionRestraint& own : system.restraints) {
      restraints.push_back({own.atoms, factor->number, Reference::input, own.k});
    }
  }
  const Value* list = stage.find("restraints");
  if (!list) return restraints;
  for (const Value& keys : list->children) {
    const auto [x, y, z] = read_axes(keys, {true, true, true});
    restraints.push_back(
        {read_selection(keys["select"], system.topology), keys["k"].number,
         keys["reference"].pick<Reference>(
             {{"stage-start", Reference::stage_start}, {"input", Reference::input}}),
         Vec3<bool>{x, y, z}.as<double>()});
  }
  return restraints;
}

md::CollectiveRestraint read_collective(const Value& keys, const Topology& topology) {
  const Value &groups = keys["groups"], *target = keys.find("target");
  const auto count =
      keys["type"].pick<std::size_t>({{"center-of-mass", 1}, {"distance", 2}, {"dihedral", 4}});
  if (groups.children.size() != count) {
    groups.fail(
        fmt::format("'{}' takes {}, not {}", keys["type"].text, count, groups.children.size()));
  }
  md::CollectiveRestraint restraint{
      {}, keys["k"].number, target ? target->number : 0, read_axes(keys, {true, true, true})};
  for (const Value& group : groups.children) {
    std::vector<int> atoms = read_selection(group, topology);
    std::erase_if(atoms, [&](int atom) {
      return topology.atoms[atom].mass == 0 && !topology.atoms[atom].is_fixed;
    });
    if (atoms.empty()) group.fail("selects only virtual sites, which have no mass");
    if (std::count(restraint.groups.begin(), restraint.groups.end(), atoms) > 0) {
      group.fail("selects the same atoms as an earlier group");
    }
    restraint.groups.push_back(std::move(atoms));
  }
  return restraint;
}

std::vector<md::PairTerm> read_stage_pairs(const Value& stage, const deck::Deck& deck,
                                           const System& system, const md::ForceSettings& forces) {
  const Value *list = stage.find("pair"), *scale = stage.find("pair_scale");
  if (!list && !scale) return {};
  const Value& key = list ? *list : *scale;
  if (system.has_force_field()) key.fail("the topology has a force field of its own");
  if (forces.dispersion_correction) key.fail("needs 'forces.dispersion_correction: false'");
  if (const Value* start = deck["forces"].find("switch_from"); start && !list) {
    key.fail("can't scale potentials that are switched");
  }
  Pairs pairs = list ? read_pairs(*list, deck, system) : system.pairs;
  if (pairs.terms.empty()) key.fail("needs a potential in 'pair'; 'pair_scale: 0' turns one off");
  require_room(key, pairs.longest_cutoff(), system);
  return std::move(pairs.terms);
}

/// The stage's `frozen` atoms, and those that the system's file holds in place.
std::vector<int> read_frozen(const Value& stage, const Topology& topology) {
  const Value* key = stage.find("frozen");
  std::vector<bool> is_selected(topology.atoms.size());
  if (key) {
    for (const int atom : read_selection(*key, topology)) is_selected[atom] = true;
  }
  std::vector<int> frozen;
  for (int atom = 0; atom < std::ssize(topology.atoms); ++atom) {
    if (is_selected[atom] || topology.atoms[atom].is_fixed) frozen.push_back(atom);
  }
  if (frozen.size() < topology.atoms.size()) return frozen;
  if (key) key->fail("leaves no atom free");
  stage.fail("has no atom to move: the system's file holds all of them in place");
}

}  // namespace

void withdraw_tau_under_strain(deck::Deck& deck) {
  if (!deck.root.find("stages")) return;
  for (Value& stage : child_to_edit(deck.root, "stages").children) {
    const Value* bath = stage.find("barostat");
    if (!bath || !stage.find("strain") || bath->find("compressibility")) continue;
    std::erase_if(child_to_edit(stage, "barostat").children,
                  [](const Value& key) { return key.name == "tau" && key.is_default; });
  }
}

md::Stage read_stage(const Value& stage, const deck::Deck& deck, const System& system,
                     const md::ForceSettings& forces) {
  md::Stage settings{.restraints = read_restraints(stage, system),
                     .pairs = read_stage_pairs(stage, deck, system, forces)};
  if (const Value* minimize = stage.find("minimize")) {
    settings.method = read_minimization(*minimize, system);
  } else {
    settings.method = read_dynamics(stage, system);
  }
  if (const Value* list = stage.find("collective_restraints")) {
    for (const Value& keys : list->children) {
      settings.collective_restraints.push_back(read_collective(keys, system.topology));
    }
  }
  settings.frozen = read_frozen(stage, system.topology);
  return settings;
}

}  // namespace roil::mdsim
