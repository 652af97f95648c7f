#include "roil/md/system/system.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "roil/md/system/argument_checks.hpp"
#include "roil/model/errors.hpp"
#include "roil/model/molecules/alchemy/alchemy.hpp"

namespace roil::md {
namespace {

ForceSettings settings_for_stage(ForceSettings settings, const Frame& input,
                                 const std::optional<Stage>& stage) {
  if (!input.box) {
    return {.cutoff = std::numeric_limits<double>::infinity(),
            .lj_modifier = LjModifier::none,
            .dispersion_correction = false,
            .periodic = {false, false, false},
            .reproducible = settings.reproducible,
            .custom_forces = std::move(settings.custom_forces),
            .implicit_solvent = std::move(settings.implicit_solvent),
            .alchemy = std::move(settings.alchemy)};
  }
  if (settings.implicit_solvent) throw InputError("implicit solvent needs a system with no box");
  if (stage && !stage->pairs.empty()) settings.pairs = stage->pairs;
  return settings;
}

std::optional<AnyThermostat> thermostat_of(const Dynamics* dynamics) {
  if (!dynamics || !dynamics->thermostat) return std::nullopt;
  return make_thermostat(*dynamics->thermostat);
}

/// The atoms that don't respond to forces.
std::vector<int> frozen_or_moving(const System& system) {
  if (!system.stage) return {};
  std::vector<int> atoms = system.stage->frozen;
  if (const Dynamics* dynamics = system.dynamics()) {
    for (const MovingGroup& group : dynamics->moving)
      atoms.insert(atoms.end(), group.atoms.begin(), group.atoms.end());
  }
  require_known_atoms(system.topology, atoms);
  return atoms;
}

Ramp mean_reservoir_temperature(const Dynamics& dynamics, double factor) {
  double first = 0, last = 0, count = 0;
  for (const Reservoir& reservoir : dynamics.reservoirs) {
    if (!reservoir.thermostat) continue;
    const Ramp ramp = temperature_ramp(*reservoir.thermostat, factor, dynamics.steps);
    first += ramp.start;
    last += ramp.at(dynamics.steps);
    ++count;
  }
  return count > 0 ? Ramp::between(first / count, last / count, dynamics.steps) : Ramp{};
}

bool has_any_charge(const Topology& topology, const Alchemy* alchemy) {
  const auto is_ever_charged = [](const AlchemicalAtom& atom) {
    return atom.charge[0] != 0 || atom.charge[1] != 0;
  };
  const auto has_charge = [](const Atom& atom) { return atom.charge != 0; };
  if (!alchemy) return std::ranges::any_of(topology.atoms, has_charge);
  // The topology's charges of alchemical atoms don't count.
  const auto replaced = std::ranges::count_if(alchemy->atoms, [&](const AlchemicalAtom& atom) {
    return has_charge(topology.atoms[atom.atom]);
  });
  return std::ranges::count_if(topology.atoms, has_charge) > replaced ||
         std::ranges::any_of(alchemy->atoms, is_ever_charged);
}

bool needs_lists_by_atom(const System& system) {
  if (system.vacuum()) return false;
  const Dynamics* dynamics = system.dynamics();
  return !system.charged || system.topology.manybody || !system.forces.pairs.empty() ||
         system.dpd() || (dynamics && dynamics->pair_scale != std::array{1.0, 1.0});
}

double longest_cutoff_of(const System& system) {
  if (!system.by_atom) return system.forces.cutoff;
  double range = system.charged ? system.forces.cutoff : 0;
  for (const PairTerm& term : system.pair_terms()) range = std::max(range, term.cutoff);
  if (system.topology.manybody) range = std::max(range, cutoff_of(*system.topology.manybody));
  if (const DpdThermostat* dpd = system.dpd()) range = std::max(range, dpd->cutoff);
  if (range > 0) return range;
  // Nothing acts between pairs, and any short lists will do.
  return system.forces.cutoff > 0 ? system.forces.cutoff
                                  : std::cbrt(system.input.box->volume() / system.atoms());
}

/// Sigma and epsilon of the atom with the median sigma. A system with no Lennard-Jones potential
/// gets typical values.
Scales scales_of(const System& system) {
  std::vector<std::pair<Scales, double>> by_type;
  double total = 0;
  for (const PairTerm& term : system.pair_terms()) {
    const auto* pair = std::get_if<LennardJones>(&term.potential);
    if (term.types[0] != term.types[1] || !pair || pair->c6 <= 0 || pair->c12 <= 0) continue;
    const Scales scales{std::pow(pair->c12 / pair->c6, 1.0 / 6),
                        square(pair->c6) / (4 * pair->c12)};
    total += by_type.emplace_back(scales, system.species.population[term.types[0]]).second;
  }
  std::ranges::sort(by_type, {}, [](const auto& entry) { return entry.first.length; });
  double smaller = 0;
  for (const auto& [scales, population] : by_type) {
    if ((smaller += population) > total / 2) return scales;
  }
  if (system.topology.boltzmann != 1) return {0.3, system.topology.manybody ? 10.0 : 1.0};
  return {1, 1};
}

}  // namespace

Ramp temperature_ramp(const Thermostat& thermostat, double factor, std::int64_t steps) {
  return Ramp::between(factor * thermostat.temperature,
                       factor * thermostat.final_temperature.value_or(thermostat.temperature),
                       steps);
}

System::System(const Topology& topology, const Frame& input, const ForceSettings& settings,
               std::uint64_t seed, std::optional<Stage> stage, int stage_index)
    : topology(topology),
      input(input),
      seed(seed),
      stage(std::move(stage)),
      stage_index(stage_index),
      thermostat(thermostat_of(dynamics())),
      forces(settings_for_stage(settings, input, this->stage)),
      charged(has_any_charge(topology, forces.alchemy.get())),
      by_atom(needs_lists_by_atom(*this)),
      species(topology, !by_atom, forces.alchemy.get()),
      groups(topology, frozen_or_moving(*this)),
      range(longest_cutoff_of(*this)),
      scales(scales_of(*this)) {}

std::array<bool, 3> System::shears() const {
  if (const Minimization* goal = minimization(); goal && goal->pressure)
    return goal->pressure->shears;
  std::array<bool, 3> free{};
  const Dynamics* motion = dynamics();
  if (motion && motion->barostat) free = motion->barostat->pressure.shears;
  if (motion && motion->strain) {
    for (int k = 0; k < 3; ++k) free[k] = free[k] || motion->strain->tensor()[3 + k] != 0;
  }
  return free;
}

Ramp System::temperature(double factor) const {
  if (!thermostat) return dynamics() ? mean_reservoir_temperature(*dynamics(), factor) : Ramp{};
  const auto changed = changed_parameters.find(parameter::temperature);
  if (changed == changed_parameters.end())
    return temperature_ramp(*dynamics()->thermostat, factor, dynamics()->steps);
  return Ramp::between(factor * changed->second, factor * changed->second, dynamics()->steps);
}

std::vector<PairTerm> System::pair_terms() const {
  if (!forces.pairs.empty() || forces.cutoff == 0) return forces.pairs;
  std::vector<PairTerm> terms;
  for (int a = 0; a < species.type_count; ++a) {
    for (int b = a; b < species.type_count; ++b) {
      const LennardJones pair = species.lennard_jones[a * species.type_count + b];
      if (pair.c6 == 0 && pair.c12 == 0) continue;
      terms.push_back({{a, b}, forces.cutoff, forces.lj_modifier == LjModifier::shift, pair});
    }
  }
  return terms;
}

}  // namespace roil::md
