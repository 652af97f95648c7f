#include "roil/mdsim/features/stages/barostat.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "roil/io/deck/defaults.hpp"
#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/features/stages/strain.hpp"
#include "roil/mdsim/setup/values.hpp"
#include "roil/mdsim/setup/warnings.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

Key barostat_key() {
  std::vector<Key> keys =
      with_pressure_keys({quantity("tau", Quantity::time, "the volume's relaxation time")
                              .about("At least 20 steps. With a `strain` and no `compressibility`, "
                                     "the default is no longer than the time to strain by 1e-4.")
                              .positive()
                              .by_default("2 ps", "2"),
                          quantity("compressibility", Quantity::compressibility,
                                   "an estimate, which scales tau and no average")
                              .about("By default it is measured when the stage starts.")
                              .positive()
                              .optional()});
  keys.insert(keys.begin(),
              choice("type", {"c-rescale"}, "stochastic cell rescaling").by_default("c-rescale"));
  return record("barostat", "a pressure bath; without one, the box is fixed", keys);
}

/// Under a strain, the free sides lag by as much as the box is strained within `tau`. That is to
/// stay far below any elastic range.
double tau_under_strain(const md::Strain& strain, double timestep) {
  constexpr double max_lag = 1e-4, usual_tau = 2;
  return std::max(min_coupling_steps * timestep,
                  std::min(usual_tau, max_lag / std::abs(strain.rate)));
}

/// Withdraws the default `tau` where `tau_under_strain` takes its place.
void settle_tau_default(Deck& deck, const Inputs& /*inputs*/) {
  for (Value& stage : child_to_edit(deck.root, "stages").children) {
    const Value* keys = stage.find("barostat");
    if (!keys || !stage.find("strain") || keys->find("compressibility")) continue;
    std::erase_if(child_to_edit(stage, "barostat").children,
                  [](const Value& key) { return key.name == "tau" && key.is_default; });
  }
}

void read_barostat(const Value& stage, const Setup& setup, md::Stage& settings) {
  const Value* keys = stage.find("barostat");
  if (!keys) return;
  auto& dynamics = std::get<md::Dynamics>(settings.method);
  const std::optional<md::Strain> strain = read_strain(stage, dynamics, setup.system);
  Periodic free_axes = setup.system.periodic;
  if (strain) free_axes[strain->axis] = false;
  const Value* tau = keys->find("tau");
  dynamics.barostat = {read_box_pressure(*keys, free_axes),
                       tau ? read_coupling_time(*tau, dynamics.timestep)
                           : tau_under_strain(strain.value(), dynamics.timestep),
                       find_number(*keys, "compressibility")};
}

void warn_of_shrinking_box(const Setup& setup, Warnings& warnings) {
  if (setup.stages.empty() || !any_stage_has(setup.deck, "barostat")) return;
  const PreparedSystem& system = setup.system;
  const double margin = 1 - system.longest_cutoff() / system.longest_allowed_cutoff();
  if (margin > 0.05) return;
  warnings.add(system.cutoff_source,
               fmt::format("the run will fail if the barostat shrinks the box's edges by {:.1f}%",
                           100 * margin));
}

void describe_barostat(const Node& stage, driver::Methods& methods, std::string& sentence) {
  const Node& keys = stage["barostat"];
  if (!keys) return;
  sentence += fmt::format(
      ", at a pressure of {} by stochastic cell rescaling {}", joined_text(keys["pressure"], ", "),
      methods.cite("M. Bernetti and G. Bussi, J. Chem. Phys. 153, 114107 (2020)"));
}

}  // namespace

std::vector<Key> with_pressure_keys(std::vector<Key> others) {
  others.insert(
      others.begin(),
      {list_of(quantity("pressure", Quantity::pressure, "one pressure, or one for each axis")
                   .about("Positive compresses."))
           .of_length(3)
           .or_single(),
       choice("coupling", {"isotropic", "semi-isotropic", "per-axis"},
              "the axes that scale together")
           .about("Under `semi-isotropic` those are x and y. The box never shears.")
           .by_default("isotropic"),
       axes_key("the axes that may change")
           .about("By default all that are periodic and not strained.")});
  return others;
}

md::BoxPressure read_box_pressure(const Value& keys, std::array<bool, 3> free_axes) {
  if (free_axes == Periodic{}) {
    keys.fail("needs a periodic box, with an axis that is free to change");
  }
  const std::array<bool, 3> axes = read_axes(keys, free_axes);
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
    if (!free_axes[axis]) {
      keys["axes"].fail(fmt::format("{} is strained, or not periodic", "xyz"[axis]));
    }
    for (int other = 0; other < axis; ++other) {
      if (box.group[other] != box.group[axis] || box.target[other] == box.target[axis]) continue;
      keys["pressure"].fail(fmt::format(
          "{} and {} scale together, so they need one pressure; 'coupling' can part them",
          "xyz"[other], "xyz"[axis]));
    }
  }
  return box;
}

Feature barostat_feature() {
  return {.keys = {.stage = {for_dynamics(barostat_key()).only_with("thermostat")}},
          .settle_defaults = settle_tau_default,
          .read_stage = read_barostat,
          .warn = warn_of_shrinking_box,
          .describe_stage = describe_barostat};
}

}  // namespace roil::mdsim
