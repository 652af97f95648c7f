#include "roil/mdsim/features/methods.hpp"

#include <filesystem>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace roil::mdsim {
namespace {

using deck::Node;
using driver::Methods;

/// A method's name in a sentence, with the mark of its source.
std::string named(const std::string& choice, Methods& methods) {
  static const std::map<std::string, std::pair<const char*, const char*>> known = {
      {"pme", {"smooth particle-mesh Ewald", "U. Essmann et al., J. Chem. Phys. 103, 8577 (1995)"}},
      {"reaction-field",
       {"a reaction field", "I. G. Tironi et al., J. Chem. Phys. 102, 5451 (1995)"}},
      {"eam",
       {"the embedded-atom method", "M. S. Daw and M. I. Baskes, Phys. Rev. B 29, 6443 (1984)"}},
      {"tersoff", {"Tersoff's potential", "J. Tersoff, Phys. Rev. B 39, 5566 (1989)"}},
      {"stillinger-weber",
       {"the Stillinger-Weber potential",
        "F. H. Stillinger and T. A. Weber, Phys. Rev. B 31, 5262 (1985)"}},
      {"fene", {"FENE springs", "K. Kremer and G. S. Grest, J. Chem. Phys. 92, 5057 (1990)"}},
      {"settle", {"SETTLE", "S. Miyamoto and P. A. Kollman, J. Comput. Chem. 13, 952 (1992)"}},
      {"shake",
       {"SHAKE's equations",
        "J.-P. Ryckaert, G. Ciccotti and H. J. C. Berendsen, J. Comput. Phys. 23, 327 (1977)"}},
      {"fire", {"FIRE", "E. Bitzek et al., Phys. Rev. Lett. 97, 170201 (2006)"}},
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
      {"nose-hoover", {"a Nosé-Hoover chain", "G. J. Martyna et al., Mol. Phys. 87, 1117 (1996)"}},
      {"c-rescale",
       {"stochastic cell rescaling",
        "M. Bernetti and G. Bussi, J. Chem. Phys. 153, 114107 (2020)"}},
      {"exchange",
       {"replica exchange", "Y. Sugita and Y. Okamoto, Chem. Phys. Lett. 314, 141 (1999)"}}};
  const auto found = known.find(choice);
  if (found == known.end()) return choice + " potentials";
  return fmt::format("{} {}", found->second.first, methods.cite(found->second.second));
}

void describe_system(const Node& system, Methods& methods) {
  if (const Node& topology = system["topology"]) {
    methods.say(fmt::format("The system was read from {}.",
                            std::filesystem::path(topology.text).filename().string()));
  } else if (const Node& lattice = system["lattice"]) {
    methods.say(fmt::format("The system began as {} cells of the {} lattice.",
                            joined_text(lattice["cells"], " × "), lattice["type"].text));
  } else {
    methods.say(fmt::format("The system began as {} random walks of {} beads.",
                            system["chains.count"].text, system["chains.length"].text));
  }
  const std::string& constraints = system["constraints"].text;
  if (constraints == "water" || constraints == "h-bonds")
    methods.say(fmt::format("Any water was held rigid by {}.", named("settle", methods)));
  if (constraints == "h-bonds")
    methods.say(fmt::format("Other bonds to hydrogen were held by {}.", named("shake", methods)));
  if (const Node& mass = system["hydrogen_mass"])
    methods.say(fmt::format("Hydrogens outside water had a mass of {}.", mass.text));
}

void describe_forces(const Node& forces, Methods& methods) {
  std::set<std::string> pairs;
  for (const Node& item : forces["pair"].children) {
    const Node& cutoff = item["cutoff"];
    pairs.insert(item["type"].text + (cutoff ? " up to " + cutoff.text : ""));
  }
  if (!pairs.empty())
    methods.say(fmt::format("The pair potentials were: {}.", fmt::join(pairs, "; ")));
  if (const Node& type = forces["manybody.type"])
    methods.say(fmt::format("Atoms interacted by {}.", named(type.text, methods)));
  if (const Node& type = forces["bond.type"])
    methods.say(fmt::format("Beads were bonded by {}.", named(type.text, methods)));
  if (const Node& cutoff = forces["cutoff"])
    methods.say(fmt::format("Direct pair forces ended at {}.", cutoff.text));
  if (forces["dispersion_correction"].text == "true")
    methods.say("Energy and pressure include the Lennard-Jones tail.");
  if (const Node& method = forces["electrostatics.method"]) {
    const Node& tolerance = forces["electrostatics.tolerance"];
    methods.say(fmt::format("Coulomb forces were computed by {}{}.", named(method.text, methods),
                            tolerance ? ", to a tolerance of " + tolerance.text : ""));
  }
}

void describe_stage(const Node& stage, Methods& methods) {
  if (stage["minimize"]) {
    const Node& goal = stage["minimize.max_force"];
    return methods.say(fmt::format("Stage '{}' minimised the energy by {}{}.", stage["name"].text,
                                   named("fire", methods),
                                   goal ? ", for forces below " + goal.text : ""));
  }
  std::string text = Methods::opening_for(stage) + " in steps of " + stage["timestep"].text;
  if (const Node& bath = stage["thermostat"]) {
    const Node& last = bath["final_temperature"];
    text += fmt::format(", at a temperature of {}{} by {}", bath["temperature"].text,
                        last ? " to " + last.text : "", named(bath["type"].text, methods));
  } else {
    text += ", with no thermostat";
  }
  if (const Node& bath = stage["barostat"]) {
    text += fmt::format(", at a pressure of {} by {}", joined_text(bath["pressure"], ", "),
                        named(bath["type"].text, methods));
  }
  if (const Node& strain = stage["strain"])
    text += fmt::format(", strained along {} at {}", strain["axis"].text, strain["rate"].text);
  const Node& factor = stage["topology_restraints"];
  if (stage["restraints"] || stage["collective_restraints"] || (factor && factor.text != "0"))
    text += ", with harmonic restraints";
  methods.say(text + ".");
}

}  // namespace

void describe_methods(const Node& deck, Methods& methods) {
  describe_system(deck["system"], methods);
  describe_forces(deck["forces"], methods);
  for (const Node& stage : deck["stages"].children) describe_stage(stage, methods);
  if (const Node& exchange = deck["exchange"]) {
    methods.say(fmt::format("The temperatures {} were joined by {}, tried every {}.",
                            joined_text(exchange["temperatures"], ", "), named("exchange", methods),
                            exchange["every"].text));
  }
}

}  // namespace roil::mdsim
