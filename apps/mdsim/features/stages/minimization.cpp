#include "roil/mdsim/features/stages/minimization.hpp"

#include <fmt/core.h>

#include "roil/model/molecules/describe.hpp"
#include "roil/model/molecules/water.hpp"

namespace roil::mdsim {
namespace {

const deck::Value& minimize_keys(const Setup& setup, int stage) {
  return setup.deck["stages"].children[stage]["minimize"];
}

/// A solution has countless minima, of which none means more than another.
bool is_solution(const System& system) {
  constexpr std::size_t least_atoms = 500, least_waters = 100;
  if (!system.is_periodic()) return false;
  return (system.has_force_field() && system.topology.atoms.size() >= least_atoms) ||
         find_waters(system.topology).size() >= least_waters;
}

bool warms_atoms(const md::Stage& stage) {
  const auto* dynamics = std::get_if<md::Dynamics>(&stage.method);
  return dynamics && (dynamics->thermostat || dynamics->initial_temperature.value_or(0) > 0);
}

}  // namespace

void set_rough_goals(Setup& setup) {
  if (setup.system.topology.connections.empty()) return;
  // Both are below what thermal motion gives: 500 kJ/mol/nm and 1 bar, or in reduced units.
  const bool is_reduced = setup.deck.units.is_reduced();
  const double max_force = is_reduced ? 10 : 500, tolerance = is_reduced ? 1e-4 : 0.0602214076;
  const bool is_liquid = is_solution(setup.system);
  bool is_warmed_later = false;
  for (std::size_t index = setup.stages.size(); index-- > 0;) {
    md::Stage& stage = setup.stages[index];
    is_warmed_later = is_warmed_later || warms_atoms(stage);
    auto* goal = std::get_if<md::Minimization>(&stage.method);
    // A box that is relaxed with no dynamics to follow is that of a crystal.
    if (!goal || !(is_warmed_later || (is_liquid && !goal->pressure))) continue;
    goal->max_force = goal->max_force.value_or(max_force);
    goal->pressure_tolerance = goal->pressure_tolerance.value_or(tolerance);
  }
}

std::int64_t most_steps_of(const Setup& setup, int stage) {
  if (const deck::Value* steps = minimize_keys(setup, stage).find("max_steps"))
    return steps->integer;
  return std::get<md::Minimization>(setup.stages[stage].method).max_force ? 10'000 : 100'000;
}

std::optional<std::string> judge_minimization(const Setup& setup, int stage, md::Engine& engine) {
  if (engine.converged()) return std::nullopt;
  const deck::Value& keys = minimize_keys(setup, stage);
  const bool is_result = stage + 1 == std::ssize(setup.stages) && !keys.find("max_steps");
  const auto report = [&](const deck::Value& about, const std::string& shortfall, bool is_far) {
    if (!is_far) return about.located(shortfall);
    throw InstabilityError(
        about.located(fmt::format("{}, so this is no minimum. To go on, or to accept where it "
                                  "ends, give 'max_steps'; it was {}",
                                  shortfall, most_steps_of(setup, stage))));
  };

  const md::Observables seen = engine.observe();
  if (seen.max_force > engine.plan().calibration.max_force) {
    // A goal may be finer than the forces are exact. A hundred times the suitable one still leaves
    // the atoms within a thousandth of their diameter from the minimum.
    return report(keys,
                  fmt::format("ended above max_force, with {} on {}",
                              setup.deck.units.show(seen.max_force, Quantity::force),
                              describe_atom(setup.system.topology, seen.max_force_atom)),
                  is_result && seen.max_force > 100 * engine.suitable_max_force());
  }
  const deck::Value* box = keys.find("box");
  if (!box) return std::nullopt;
  return report(*box, "ended before the pressures came within the tolerance",
                is_result && !box->find("tolerance"));
}

}  // namespace roil::mdsim
