#include "roil/mdsim/import/gromacs/free_energy.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "roil/io/formats/gromacs/gromacs.hpp"
#include "roil/mdsim/import/gromacs/defines.hpp"
#include "roil/model/errors.hpp"
#include "roil/model/spelling.hpp"

namespace roil::mdsim::importer {
namespace {

/// Each of the deck's lists, with its name in an .mdp file.
constexpr std::pair<const char*, const char*> mdp_lambda_lists[] = {
    {"coulomb", "coul-lambdas"},
    {"vdw", "vdw-lambdas"},
    {"bonded", "bonded-lambdas"},
    {"restraint", "restraint-lambdas"}};

bool has_separate_lambdas(const Settings& mdp) {
  return mdp.has("mass-lambdas") || mdp.has("temperature-lambdas") ||
         std::ranges::any_of(mdp_lambda_lists,
                             [&](const auto& list) { return mdp.has(list.second); });
}

void add_decoupling(const Request& request, const Settings& mdp, Entry& alchemy) {
  const std::string name = mdp.text("couple-moltype");
  std::string selection = "all";
  if (lower_case(name) != "system") {
    try {
      const std::vector<int> atoms =
          gromacs::atoms_of_molecule_type(request.topology, mdp_read_options(mdp), name);
      if (atoms.empty()) mdp.refuse("couple-moltype", "the topology has no such molecule");
      selection = "index " + range_list(atoms);
    } catch (const InputError& error) {
      mdp.refuse("couple-moltype", error.what());
    }
  }
  alchemy.set("decouple", selection, mdp.place("couple-moltype"))
      .note(fmt::format("The molecule type {}.", name));
  const std::map<std::string, std::string> interactions = {
      {"vdw-q", "all"}, {"vdw", "vdw"}, {"q", "coulomb"}, {"none", "none"}};
  for (const auto& [key, setting] :
       {std::pair("from", "couple-lambda0"), std::pair("to", "couple-lambda1")}) {
    alchemy.set(key, interactions.at(mdp.choice(setting, "vdw-q vdw q none")), mdp.place(setting));
  }
  if (mdp.is_yes("couple-intramol"))
    alchemy.set("intramolecular", "true", mdp.place("couple-intramol"));
}

void add_soft_core(const Settings& mdp, Entry& alchemy) {
  Entry& keys = alchemy.at("soft_core", mdp.place("sc-alpha"));
  const auto carry = [&](const char* key, const char* name, double by_default,
                         std::string_view unit = "") {
    keys.set(key, yaml_number(mdp.number(name, by_default), unit), mdp.place(name));
  };
  const std::string type = mdp.choice("sc-function", "beutler gapsys");
  keys.set("type", type, mdp.place("sc-function"));
  if (type == "gapsys") {
    carry("vdw_scale", "sc-gapsys-scale-linpoint-lj", 0.85);
    carry("coulomb_scale", "sc-gapsys-scale-linpoint-q", 0.3, "nm");
    carry("sigma", "sc-gapsys-sigma-lj", 0.3, "nm");
    return;
  }
  if (mdp.number("sc-r-power", 6) != 6) mdp.refuse("sc-r-power", "Roil's soft core has 6");
  carry("alpha", "sc-alpha", 0);
  carry("power", "sc-power", 1);
  carry("sigma", "sc-sigma", 0.3, "nm");
  Entry& coulomb =
      keys.set("coulomb", mdp.is_yes("sc-coul") ? "true" : "false", mdp.place("sc-coul"));
  if (coulomb.value == "true" || mdp.number("sc-alpha", 0) == 0 || has_separate_lambdas(mdp))
    return;
  coulomb.value = "true";
  coulomb.note("With one lambda for everything, GROMACS softens charges whatever sc-coul says.");
}

/// A list that is left out is `fep-lambdas`, and with no list at all `init-lambda` is the one
/// state.
void add_lambda_lists(const Settings& mdp, Entry& alchemy) {
  const bool has_lists = mdp.has("fep-lambdas") || has_separate_lambdas(mdp);
  if (!has_lists && mdp.number("init-lambda", -1) < 0) return;
  for (const auto& [key, own_name] : mdp_lambda_lists) {
    const char* name = !has_lists ? "init-lambda" : mdp.has(own_name) ? own_name : "fep-lambdas";
    std::vector<std::string> values;
    for (const double value : mdp.numbers(name)) values.push_back(yaml_number(value));
    if (!values.empty())
      alchemy.set(std::string("states.") + key, yaml_list(values), mdp.place(name));
  }
  if (has_lists && mdp.number("init-lambda", -1) >= 0)
    mdp.refuse("init-lambda", "Roil takes its states from the lists; give init-lambda-state");
}

}  // namespace

void add_free_energy(const Request& request, const Settings& mdp, ImportedRun& run) {
  if (!mdp.is_yes("free-energy")) return;
  if (run.is_minimization && run.has_steps && lower_case(mdp.text("couple-moltype")) == "system") {
    run.stage.note(
        "The free-energy settings only soften overlaps, which the minimiser does itself.");
    return;
  }
  if (mdp.number("delta-lambda", 0) != 0)
    mdp.refuse("delta-lambda", "Roil has windows in equilibrium, and no slow growth");
  Entry& alchemy = run.shared.at("alchemy", mdp.place("free-energy"));
  if (mdp.has("couple-moltype")) add_decoupling(request, mdp, alchemy);
  add_soft_core(mdp, alchemy);
  add_lambda_lists(mdp, alchemy);
  if (mdp.has("mass-lambdas"))
    alchemy.note("Masses are the same in all states, which changes no difference between legs.");

  const std::int64_t state = mdp.integer("init-lambda-state", 0);
  if (!run.has_steps) {
    if (state > 0) alchemy.set("state", std::to_string(state), mdp.place("init-lambda-state"));
    return;
  }
  alchemy.note(fmt::format(
      "All states run together, and exchange replicas. `--state {}` runs this file's alone.",
      std::max<std::int64_t>(state, 0)));
  if (const std::int64_t every = mdp.integer("nstdhdl", 50); every > 0 && !run.is_minimization)
    alchemy.set("every", fmt::format("{} steps", every), mdp.place("nstdhdl"));
}

}  // namespace roil::mdsim::importer
