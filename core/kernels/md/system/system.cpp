#include "roil/md/system/system.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace roil::md {
namespace {

ForceSettings settings_for(ForceSettings settings, const Frame& input,
                           const std::optional<Stage>& stage) {
  if (!input.box) {
    return {.cutoff = std::numeric_limits<double>::infinity(),
            .lj_modifier = LjModifier::none,
            .dispersion_correction = false,
            .periodic = {false, false, false},
            .reproducible = settings.reproducible};
  }
  if (stage && !stage->pairs.empty()) settings.pairs = stage->pairs;
  return settings;
}

bool needs_lists_by_atom(const System& system) {
  if (system.vacuum()) return false;
  const Dynamics* dynamics = system.dynamics();
  return !system.charged || system.topology.manybody || !system.forces.pairs.empty() ||
         system.thermostat(Thermostat::Type::dpd) ||
         (dynamics && dynamics->pair_scale != std::array{1.0, 1.0});
}

double cutoff_of(const Manybody& manybody) {
  double cutoff = 0;
  if (const auto* eam = std::get_if<Eam>(&manybody)) return eam->cutoff;
  if (const auto* tersoff = std::get_if<Tersoff>(&manybody)) {
    for (const auto& entry : tersoff->entries) cutoff = std::max(cutoff, entry.r + entry.width);
  } else {
    for (const auto& entry : std::get<StillingerWeber>(manybody).entries)
      cutoff = std::max(cutoff, entry.a * entry.sigma);
  }
  return cutoff;
}

double range_of(const System& system) {
  if (!system.by_atom) return system.forces.cutoff;
  double range = system.charged ? system.forces.cutoff : 0;
  for (const PairTerm& term : system.pair_terms()) range = std::max(range, term.cutoff);
  if (system.topology.manybody) range = std::max(range, cutoff_of(*system.topology.manybody));
  if (const Thermostat* dpd = system.thermostat(Thermostat::Type::dpd))
    range = std::max(range, dpd->dpd_cutoff);
  if (range > 0) return range;
  // Nothing acts between pairs, and any short lists will do.
  return system.forces.cutoff > 0 ? system.forces.cutoff
                                  : std::cbrt(system.input.box->volume() / system.atoms());
}

/// Those of the median atom with a Lennard-Jones potential. Where there is none, they are guessed.
Scales scales_of(const System& system) {
  std::vector<std::pair<Scales, double>> sized;
  double total = 0;
  for (const PairTerm& term : system.pair_terms()) {
    const auto* own = std::get_if<LennardJones>(&term.potential);
    if (term.types[0] != term.types[1] || !own || own->c6 <= 0 || own->c12 <= 0) continue;
    const Scales scales{std::pow(own->c12 / own->c6, 1.0 / 6), square(own->c6) / (4 * own->c12)};
    total += sized.emplace_back(scales, system.species.population[term.types[0]]).second;
  }
  std::ranges::sort(sized, {}, [](const auto& entry) { return entry.first.length; });
  double smaller = 0;
  for (const auto& [scales, population] : sized) {
    if ((smaller += population) > total / 2) return scales;
  }
  if (system.topology.boltzmann != 1) return {0.3, system.topology.manybody ? 10.0 : 1.0};
  return {1, 1};
}

}  // namespace

System::System(const Topology& topology, const Frame& input, const ForceSettings& settings,
               std::uint64_t seed, std::optional<Stage> stage, int stage_index)
    : topology(topology),
      input(input),
      seed(seed),
      stage(std::move(stage)),
      stage_index(stage_index),
      forces(settings_for(settings, input, this->stage)),
      charged(
          std::ranges::any_of(topology.atoms, [](const Atom& atom) { return atom.charge != 0; })),
      by_atom(needs_lists_by_atom(*this)),
      species(topology, !by_atom),
      groups(topology, this->stage ? this->stage->frozen : std::vector<int>{}),
      range(range_of(*this)),
      scales(scales_of(*this)) {}

const Thermostat* System::thermostat(Thermostat::Type type) const {
  const Dynamics* method = dynamics();
  return method && method->thermostat && method->thermostat->type == type ? &*method->thermostat
                                                                          : nullptr;
}

Ramp System::thermal_energy() const {
  const Dynamics* method = dynamics();
  if (!method || !method->thermostat) return {};
  const double first = method->thermostat->temperature,
               last = method->thermostat->final_temperature.value_or(first);
  return Ramp::between(topology.boltzmann * first, topology.boltzmann * last, method->steps);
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
