// `thermostat`: a stage's heat bath.

#include <map>
#include <utility>

#include <fmt/core.h>

#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/features/stages/velocities.hpp"
#include "roil/mdsim/setup/values.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

Key thermostat_key() {
  return record(
      "thermostat", "a heat bath; without one, energy is conserved",
      {choice("type", {"langevin", "v-rescale", "nose-hoover", "brownian", "dpd"}, "the method")
           .about("`langevin` is friction and noise on each atom, `v-rescale` stochastic velocity "
                  "rescaling, `nose-hoover` a chain, `brownian` Langevin dynamics without inertia, "
                  "and `dpd` friction and noise between pairs, which conserve momentum."),
       temperature_key("temperature", "the bath's temperature"),
       temperature_key("final_temperature", "where a linear ramp ends").optional(),
       quantity("friction", Quantity::rate, "the rate of collisions with the bath")
           .positive()
           .by_default("1 /ps", "1")
           .only_with("type", {"langevin"}),
       quantity("friction", Quantity::rate, "the drag on an atom over its momentum")
           .about("A free atom has D = kT / (mass × friction).")
           .positive()
           .only_with("type", {"brownian"}),
       quantity("friction", "amu/ps", "the drag on a pair over its speed of approach")
           .about("It is γ in the drag γ (1 − r / cutoff)² v.")
           .positive()
           .by_default("", "4.5")
           .only_with("type", {"dpd"}),
       length_key("cutoff", "where the drag ends").by_default("", "1").only_with("type", {"dpd"}),
       quantity("tau", Quantity::time, "the kinetic energy's relaxation time or period")
           .about("For `nose-hoover` it is GROMACS's `tau-t`, and 2π times LAMMPS's `Tdamp`. That "
                  "type needs at least 20 steps.")
           .positive()
           .by_default("1 ps", "1")
           .only_with("type", {"v-rescale", "nose-hoover"})});
}

void read_thermostat(const Value& stage, const Setup& setup, md::Stage& settings) {
  if (!stage.find("thermostat")) return;
  const Value& keys = stage["thermostat"];
  auto& dynamics = std::get<md::Dynamics>(settings.method);
  using Type = md::Thermostat::Type;
  md::Thermostat thermostat{keys["type"].pick<Type>({{"langevin", Type::langevin},
                                                     {"v-rescale", Type::v_rescale},
                                                     {"nose-hoover", Type::nose_hoover},
                                                     {"brownian", Type::brownian},
                                                     {"dpd", Type::dpd}}),
                            keys["temperature"].number};
  thermostat.final_temperature = find_number(keys, "final_temperature");
  if (thermostat.type == Type::dpd) {
    if (!setup.system.frame.box) keys.fail("needs a cutoff, and this system is in vacuum");
    thermostat.dpd_friction = keys["friction"].number;
    thermostat.dpd_cutoff = keys["cutoff"].number;
    thermostat.tau = dynamics.timestep;
    setup.system.require_cutoff_fits(keys["cutoff"].number, source_of(keys["cutoff"]));
  } else if (thermostat.type == Type::nose_hoover) {
    if (thermostat.temperature == 0 || thermostat.final_temperature == 0.0) {
      keys.fail("'nose-hoover' needs temperatures above zero");
    }
    thermostat.tau = read_coupling_time(keys["tau"], dynamics.timestep);
  } else {
    thermostat.tau = keys.find("tau") ? keys["tau"].number : 1 / keys["friction"].number;
  }
  dynamics.thermostat = thermostat;
}

/// Even a deterministic thermostat draws velocities for atoms at rest, and a barostat draws noise
/// at the thermostat's temperature.
void note_thermal_noise(Setup& setup, const Archive* /*resumed*/) {
  for (std::size_t index = 0; index < setup.stages.size(); ++index) {
    const auto* dynamics = std::get_if<md::Dynamics>(&setup.stages[index].method);
    if (!dynamics || !dynamics->thermostat) continue;
    const md::Thermostat& thermostat = *dynamics->thermostat;
    const bool is_warm = thermostat.temperature > 0 || thermostat.final_temperature.value_or(0) > 0;
    const bool is_stochastic = thermostat.type != md::Thermostat::Type::nose_hoover;
    if (is_warm && (is_stochastic || dynamics->barostat || starts_at_rest(setup, index))) {
      setup.uses_seed = true;
    }
  }
}

void describe_thermostat(const Node& stage, driver::Methods& methods, std::string& sentence) {
  static const std::map<std::string, std::pair<const char*, const char*>> names_and_papers = {
      {"langevin",
       {"Langevin dynamics in the middle scheme",
        "Z. Zhang et al., J. Phys. Chem. A 123, 6056 (2019)"}},
      {"brownian",
       {"Brownian dynamics",
        "B. Leimkuhler and C. Matthews, Appl. Math. Res. Express 2013, 34 (2013)"}},
      {"dpd",
       {"dissipative particle dynamics",
        "R. D. Groot and P. B. Warren, J. Chem. Phys. 107, 4423 (1997)"}},
      {"v-rescale",
       {"stochastic velocity rescaling",
        "G. Bussi, D. Donadio and M. Parrinello, J. Chem. Phys. 126, 014101 (2007)"}},
      {"nose-hoover", {"a Nosé-Hoover chain", "G. J. Martyna et al., Mol. Phys. 87, 1117 (1996)"}}};
  if (stage["minimize"]) return;
  const Node& keys = stage["thermostat"];
  if (!keys) {
    sentence += ", with no thermostat";
    return;
  }
  // The deck of a folder may have been written by a program with other thermostats.
  std::string method = keys["type"].text;
  if (const auto found = names_and_papers.find(method); found != names_and_papers.end()) {
    method = fmt::format("{} {}", found->second.first, methods.cite(found->second.second));
  }
  const Node& last = keys["final_temperature"];
  sentence += fmt::format(", at a temperature of {}{} by {}", keys["temperature"].text,
                          last ? " to " + last.text : "", method);
}

}  // namespace

Feature thermostat_feature() {
  return {.keys = {.stage = {for_dynamics(thermostat_key())}},
          .read_stage = read_thermostat,
          .complete = note_thermal_noise,
          .describe_stage = describe_thermostat};
}

}  // namespace roil::mdsim
