#include "roil/mdsim/windows/alchemical_windows.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "roil/md/forces/alchemy/state_energies.hpp"
#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/windows/conclusion.hpp"
#include "roil/mdsim/windows/dhdl_file.hpp"
#include "roil/mdsim/windows/sampled_stages.hpp"
#include "roil/model/molecules/alchemy/alchemy.hpp"

namespace roil::mdsim {
namespace {

std::string advise_state_between(const Lambdas& before, const Lambdas& after) {
  std::vector<std::string> middle;
  for (int k = 0; k < Lambdas::count; ++k) {
    if (before[k] != 0 || after[k] != 0)
      middle.push_back(fmt::format("{} {:.4g}", Lambdas::names[k], (before[k] + after[k]) / 2));
  }
  return fmt::format("add states between them, such as one at {}", fmt::join(middle, ", "));
}

/// As a deck would list them.
Report describe_states(const Alchemy& alchemy) {
  Report report = Report::object();
  for (int k = 0; k < Lambdas::count; ++k) {
    std::vector<double> values;
    for (const Lambdas& state : alchemy.states) values.push_back(state[k]);
    if (std::ranges::max(values) > 0) report[Lambdas::names[k]] = Report::list(values);
  }
  return report;
}

void conclude_alchemy(const Alchemy& alchemy, const UnitSystem& units, const WindowResults& results,
                      Report& summary) {
  std::vector<std::vector<double>> path;
  for (const Lambdas& state : alchemy.states)
    path.push_back({state.coulomb, state.vdw, state.bonded, state.restraint});
  const int last = static_cast<int>(path.size()) - 1;
  const auto [value, error] = results.analysis.difference(0, last);
  const statistics::Estimate free_energy{value * results.kt, error * results.kt};
  const std::string_view unit = units.unit(Quantity::energy);

  Report found = describe_estimate(free_energy);
  found["ti"] =
      describe_estimate(results.analysis.sum_of_means(statistics::trapezoid_factors(path)));
  results.headline = fmt::format("free energy from state 0 to state {}: {}", last,
                                 show_estimate(free_energy, unit));
  if (alchemy.boresch) {
    const double scale = units.scale(Quantity::energy);
    const double release = scale * alchemy.boresch->release_free_energy(results.kt / scale);
    found["boresch"] = release;
    results.headline += fmt::format("\nreleasing the restraints to 1 mol/L adds {}",
                                    units.show(release / scale, Quantity::energy, 4));
  }
  summary["free_energy"] = std::move(found);
  summary["units"]["free_energy"] = unit;
}

/// A bias that builds up would give each window an energy function of its own.
void refuse_biased_sampling(const Setup& setup, const Windows& windows) {
  const int stage = SampledStages(setup, windows).last;
  if (stage < 0 || windows.only) return;
  for (const char* key : {"bias", "plumed"}) {
    if (const deck::Value* bias = setup.stage_keys(stage).find(key))
      bias->fail("would differ between the windows of 'alchemy', and spoil their free energy");
  }
}

void describe_windows(const deck::Node& deck, driver::Methods& methods) {
  const deck::Node& keys = deck["alchemy"];
  if (!keys) return;
  if (keys["state"]) return methods.say("Only state " + keys["state"].text + " was simulated.");
  std::string sentence =
      "Each state had a window of its own, whose energy in all states was "
      "sampled every " +
      keys["every"].text;
  if (keys["exchange"].text != "false") {
    sentence += ", when the windows also exchanged replicas " +
                methods.cite("J. D. Chodera and M. R. Shirts, J. Chem. Phys. 135, 194110 (2011)");
  }
  methods.say(sentence + ".");
  methods.say(fmt::format(
      "The free energy was estimated by MBAR {}, from the equilibrated and decorrelated samples of "
      "the last stage, and checked by thermodynamic integration with the trapezoid rule.",
      methods.cite("M. R. Shirts and J. D. Chodera, J. Chem. Phys. 129, 124105 (2008)")));
}

}  // namespace

std::optional<Windows> find_alchemical_windows(const Setup& setup) {
  const std::shared_ptr<const Alchemy> alchemy = setup.system.forces.alchemy;
  if (!alchemy) return std::nullopt;
  const deck::Value& keys = setup.deck["alchemy"];
  const UnitSystem units = setup.deck.units;
  const deck::Value* states = keys.find("states");
  Windows windows{
      .every = &keys["every"], .exchanges = keys["exchange"].flag, .keys = states ? states : &keys};
  if (keys.find("state")) windows.only = alchemy->first_state;
  for (const Lambdas& state : alchemy->states) {
    md::NamedValues& parameters = windows.parameters.emplace_back();
    for (int k = 0; k < Lambdas::count; ++k)
      parameters[std::string("lambda.") + Lambdas::names[k]] = state[k];
  }
  for (const char* name : Lambdas::names) {
    windows.values.push_back({std::string("dhdl_") + name,
                              std::string(units.unit(Quantity::energy)),
                              units.scale(Quantity::energy)});
  }

  windows.specialize = [alchemy](Setup& special, int window) {
    auto own = std::make_shared<Alchemy>(*alchemy);
    own->first_state = window;
    special.system.forces.alchemy = std::move(own);
  };
  windows.enter = [](md::Context& context, int window) { context.set_alchemical_state(window); };
  windows.sample = [](md::Context& context, int /*window*/) {
    md::StateEnergies found = context.state_energies();
    const auto [coulomb, vdw, bonded, restraint] = found.dhdl;
    return WindowSample{std::move(found.differences), {coulomb, vdw, bonded, restraint}};
  };
  windows.advise = [alchemy](int window) {
    return advise_state_between(alchemy->states[window], alchemy->states[window + 1]);
  };
  windows.conclude = [alchemy, units](const WindowResults& results, Report& summary) {
    conclude_alchemy(*alchemy, units, results, summary);
  };
  windows.describe = [alchemy](Report& report) { report["states"] = describe_states(*alchemy); };
  windows.exported = dhdl_file(alchemy->states, units, setup.system.topology.boltzmann);
  refuse_biased_sampling(setup, windows);
  return windows;
}

Feature windows_feature() { return {.describe_run = describe_windows}; }

}  // namespace roil::mdsim
