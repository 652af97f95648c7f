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
                              .optional(),
                          quantity("surface_tension", Quantity::stiffness,
                                   "the tension in the xy plane, such as `20 mN/m`")
                              .about("It is the sum over all surfaces, of which a bilayer has two. "
                                     "Positive stretches. `pressure` is then that along z.")
                              .optional()
                              .only_with("coupling", {"semi-isotropic", "per-axis"})});
  keys.insert(keys.begin(),
              choice("type", {"c-rescale"}, "stochastic cell rescaling").by_default("c-rescale"));
  return record("barostat", "a pressure bath; without one, the box is fixed", keys)
      .about("It needs `thermostat` or `thermostats`.");
}

/// Under a strain, the free sides lag by as much as the box is strained within `tau`. That is to
/// stay far below any elastic range. An isotropic barostat is for liquids, whose volume doesn't
/// follow a shear.
double tau_under_strain(const md::Strain& strain, bool is_isotropic, double timestep) {
  constexpr double max_lag = 1e-4, usual_tau = 2;
  double rate = 0;
  for (int k = 0; k < (is_isotropic ? 3 : 6); ++k)
    rate = std::max(rate, std::abs(strain.tensor()[k]));
  return std::max(min_coupling_steps * timestep, std::min(usual_tau, max_lag / rate));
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
  if (!stage.find("thermostat") && !stage.find("thermostats"))
    keys->fail("applies only with 'thermostat' or 'thermostats'");
  auto& dynamics = std::get<md::Dynamics>(settings.method);
  const std::optional<md::Strain> strain = read_strain(stage, dynamics, setup.system);
  const bool is_isotropic = (*keys)["coupling"].text == "isotropic";
  const Value* tau = keys->find("tau");
  dynamics.barostat = {read_box_pressure(*keys, free_components(stage, setup.system.periodic)),
                       tau ? read_coupling_time(*tau, dynamics.timestep)
                           : tau_under_strain(strain.value(), is_isotropic, dynamics.timestep),
                       find_number(*keys, "compressibility")};
  const Value* tension = keys->find("surface_tension");
  if (!tension) return;
  const auto [x, y, z] = dynamics.barostat->pressure.group;
  if (x == md::BoxPressure::fixed && y == md::BoxPressure::fixed)
    tension->fail("needs x or y to be free to change");
  if (!setup.system.periodic[2]) tension->fail("needs a box that is periodic along z");
  dynamics.barostat->surface_tension = tension->number;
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
  if (const Node& tension = keys["surface_tension"])
    sentence += fmt::format(", under a surface tension of {}", tension.text);
  if (keys["coupling"].text != "triclinic") return;
  sentence += fmt::format(" of a triclinic box {}",
                          methods.cite("V. Del Tatto et al., Appl. Sci. 12, 1139 (2022)"));
  for (const Node& stress : keys["shear_stress"].children)
    sentence += fmt::format(", with a shear stress {} of {}", stress.name, stress.text);
}

/// The words of `axes`, in the order of the strain's components.
const std::vector<std::string>& box_component_names() {
  static const std::vector<std::string> names{"x", "y", "z", "xy", "xz", "yz"};
  return names;
}

/// The components that `axes` names, or else all that are free and that the coupling covers.
std::array<bool, 6> read_coupled_components(const Value& keys, std::array<bool, 6> is_free) {
  const bool is_triclinic = keys["coupling"].text == "triclinic";
  std::array<bool, 6> is_coupled{};
  const Value* list = keys.find("axes");
  if (!list) std::copy_n(is_free.begin(), is_triclinic ? 6 : 3, is_coupled.begin());
  for (std::size_t item = 0; list && item < list->children.size(); ++item) {
    const std::string& name = list->children[item].text;
    const auto k = std::ranges::find(box_component_names(), name) - box_component_names().begin();
    if (k >= 3 && !is_triclinic) list->fail(fmt::format("{} needs 'coupling: triclinic'", name));
    if (!is_free[k]) list->fail(fmt::format("{} is strained, or not periodic", name));
    is_coupled[k] = true;
  }
  if (is_coupled == std::array<bool, 6>{})
    keys.fail("needs a periodic box, with an axis that is free to change");
  return is_coupled;
}

Key shear_stress_key() {
  std::vector<Key> keys;
  for (const char* name : {"xy", "xz", "yz"})
    keys.push_back(quantity(name, Quantity::pressure, fmt::format("as the log's `stress_{}`", name))
                       .optional());
  return record("shear_stress", "the shear stresses to hold", keys)
      .about("Each is zero by default.")
      .optional()
      .only_with("coupling", {"triclinic"});
}

}  // namespace

std::vector<Key> with_pressure_keys(std::vector<Key> others) {
  others.insert(
      others.begin(),
      {list_of(quantity("pressure", Quantity::pressure, "one pressure, or one for each axis")
                   .about("Positive compresses."))
           .of_length(3)
           .or_single(),
       choice("coupling", {"isotropic", "semi-isotropic", "per-axis", "triclinic"},
              "the axes that scale together")
           .about("Under `semi-isotropic` those are x and y. Under `triclinic` each axis scales by "
                  "itself, and the box shears too.")
           .by_default("isotropic"),
       list_of(choice("axes", box_component_names(), "the axes and shears that may change")
                   .about("By default all that are periodic and not strained."))
           .or_single()
           .optional(),
       shear_stress_key()});
  return others;
}

md::BoxPressure read_box_pressure(const Value& keys, std::array<bool, 6> is_free) {
  const std::array<bool, 6> axes = read_coupled_components(keys, is_free);
  md::BoxPressure box(keys["coupling"].pick<std::array<int, 3>>({{"isotropic", {0, 0, 0}},
                                                                 {"semi-isotropic", {0, 0, 1}},
                                                                 {"per-axis", {0, 1, 2}},
                                                                 {"triclinic", {0, 1, 2}}}),
                      {});
  const Value* stresses = keys.find("shear_stress");
  for (int k = 0; k < 3; ++k) {
    box.shears[k] = axes[3 + k];
    const Value* stress = stresses ? stresses->find(strain_components[3 + k]) : nullptr;
    if (!stress) continue;
    if (!box.shears[k]) stress->fail("this shear is strained, not periodic or not among 'axes'");
    box.shear_target[k] = -stress->number;
  }
  for (int axis = 0; axis < 3; ++axis) {
    box.target[axis] = keys["pressure"].item(axis).number;
    if (!axes[axis]) {
      box.group[axis] = md::BoxPressure::fixed;
      continue;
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
  return {.keys = {.stage = {for_dynamics(barostat_key())}},
          .settle_defaults = settle_tau_default,
          .read_stage = read_barostat,
          .warn = warn_of_shrinking_box,
          .describe_stage = describe_barostat};
}

}  // namespace roil::mdsim
