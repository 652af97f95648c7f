// `bias`: OPES and well-tempered metadynamics on named variables.

#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/core.h>

#include "roil/mdsim/features/bias/free_energy_surfaces.hpp"
#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/features/outputs/sampling.hpp"
#include "roil/mdsim/setup/values.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

Key bias_key() {
  const auto opes = [](const Key& key) { return key.only_with("type", {"opes", "opes-explore"}); };
  const auto hills = [](const Key& key) { return key.only_with("type", {"metadynamics"}); };
  const Key sigma =
      list_of(text("sigma", "each variable's standard deviation in a basin, with its unit"))
          .or_single();
  const std::string factor_help = "the variables' effective temperature over the thermostat's";
  return record(
      "bias", "an energy that builds up to drive variables over their barriers",
      {choice("type", {"opes", "opes-explore", "metadynamics"}, "the method")
           .about("See [enhanced sampling](enhanced-sampling.md)."),
       list_of(text("variables", "the names of one to three variables")).or_single(),
       opes(quantity("barrier", Quantity::energy, "the highest barrier to cross").positive()),
       hills(quantity("height", Quantity::energy, "the height of the first hills").positive()),
       opes(sigma.about("By default it is measured during the run.").optional()), hills(sigma),
       opes(text("bias_factor", factor_help)
                .about("By default the barrier over kT. With `opes`, `inf` aims at a flat "
                       "distribution.")
                .optional()),
       hills(text("bias_factor", factor_help).by_default("10")),
       interval("pace", "the time between kernels or hills").positive().by_default("500 steps"),
       hills(table_of(list_of(text("range", "by variable, the lowest and the highest value to fill")
                                  .about("A dihedral needs none."))
                          .of_length(2))
                 .optional()),
       bins_key(),
       opes(
           text("exclude", "a variable that keeps kernels out of where it is not zero").optional()),
       opes(quantity("compression", Quantity::number,
                     "the distance in widths at which kernels merge")
                .at_least(0)
                .by_default("1")),
       opes(flag("merge_recursively", "let a merged kernel merge again").by_default("true")),
       opes(flag("shrink_sigma", "narrow the kernels as samples accumulate").by_default("true")),
       opes(flag("normalize", "divide the probability by its mean over the explored region")
                .by_default("true")),
       opes(quantity("epsilon", Quantity::number, "what is added to the probability")
                .about("By default it follows from the barrier.")
                .positive()
                .optional()),
       opes(quantity("kernel_cutoff", Quantity::number, "a kernel's range in widths")
                .about("By default it follows from the barrier.")
                .at_least(1)
                .optional())});
}

double read_bias_factor(const Value& keys, const Setup& setup, double thermal_energy) {
  const Value* factor = keys.find("bias_factor");
  if (!factor) return keys["barrier"].number / thermal_energy;
  if (factor->text == "inf" || factor->text == ".inf") {
    if (keys["type"].text != "opes") factor->fail("can be infinite only for the type 'opes'");
    if (!keys.find("sigma")) factor->fail("can be infinite only if 'sigma' is given");
    return INFINITY;
  }
  const double number =
      VariableUnit(md::Variable::Type::expression, setup.deck.units).read_value(*factor);
  if (number <= 1) factor->fail(fmt::format("must be above 1, not '{}'", factor->text));
  return number;
}

md::Opes read_opes(const Value& keys, const Setup& setup, const md::Bias& bias) {
  const Value& barrier = keys["barrier"];
  const auto show = [&](double kts) {
    return setup.deck.units.show(kts * bias.thermal_energy, Quantity::energy, 3);
  };
  // The squares of weights as small as exp(-barrier / kT) must still be numbers.
  constexpr double highest = 300;
  if (barrier.number <= bias.thermal_energy || barrier.number > highest * bias.thermal_energy) {
    barrier.fail(fmt::format("must be between kT and {} kT, which are {} and {}", highest, show(1),
                             show(highest)));
  }
  md::Opes opes{.barrier = barrier.number,
                .explores = keys["type"].text == "opes-explore",
                .epsilon = find_number(keys, "epsilon"),
                .cutoff = find_number(keys, "kernel_cutoff"),
                .compression = keys["compression"].number,
                .merges_recursively = keys["merge_recursively"].flag,
                .shrinks = keys["shrink_sigma"].flag,
                .normalizes = keys["normalize"].flag};
  if (const Value* excluded = keys.find("exclude"))
    opes.excluded = find_variable(setup.deck, *excluded);
  if (!opes.epsilon &&
      barrier.number > 2 * highest * bias.thermal_energy * (1 - 1 / bias.bias_factor))
    (keys.find("bias_factor") ? keys["bias_factor"] : barrier)
        .fail("leaves a bias factor too near 1");
  return opes;
}

md::Metadynamics read_metadynamics(const Value& keys, const Setup& setup, const md::Stage& stage,
                                   const md::Bias& bias) {
  md::Metadynamics hills{keys["height"].number};
  const Value* ranges = keys.find("range");
  std::size_t used_ranges = 0;
  double points = 1;
  for (const int index : bias.variables) {
    const md::Variable& variable = variable_of(stage, index);
    std::array<double, 2> range{-std::numbers::pi, std::numbers::pi};
    if (!variable.is_periodic()) {
      const Value* given = ranges ? ranges->find(variable.name) : nullptr;
      if (!given) keys.fail(fmt::format("needs 'range: {{{}: [LOWEST, HIGHEST]}}'", variable.name));
      const VariableUnit unit(variable.type, setup.deck.units);
      range = {unit.read_value(given->item(0)), unit.read_value(given->item(1))};
      if (range[0] >= range[1]) given->fail("must rise");
      ++used_ranges;
    }
    const double widths = (range[1] - range[0]) / bias.sigma[hills.ranges.size()];
    points *= widths * md::Metadynamics::points_per_sigma + 4;
    hills.ranges.push_back(range);
  }
  if (ranges && ranges->children.size() > used_ranges)
    ranges->fail("is only for the bias's variables, and not for dihedrals");
  if (points > md::Metadynamics::max_grid_points) {
    keys["sigma"].fail(fmt::format(
        "needs a grid of {:.3g} points, and the limit is {}; take wider hills, or 'opes'", points,
        md::Metadynamics::max_grid_points));
  }
  return hills;
}

/// Whether the stage before has the same bias, at the same temperature.
bool continues_bias(const Value& keys, const Setup& setup, const md::Bias& bias) {
  if (setup.stages.empty()) return false;
  const Value* before = setup.stage_keys(setup.stages.size() - 1).find("bias");
  if (!before || to_yaml(to_node(*before)) != to_yaml(to_node(keys))) return false;
  return setup.stages.back().biasing->bias->thermal_energy == bias.thermal_energy;
}

void read_bias(const Value& stage, const Setup& setup, md::Stage& settings) {
  const Value* found = stage.find("bias");
  if (!found) return;
  const Value &keys = *found, &names = keys["variables"];
  if (setup.deck.root.find("exchange"))
    keys.fail("learns from one trajectory, so it does not go with 'exchange'");
  if (names.children.size() > md::max_bias_variables)
    names.fail(fmt::format("a bias takes at most {}", md::max_bias_variables));
  const Value* sigma = keys.find("sigma");
  if (sigma && sigma->children.size() != 1 && sigma->children.size() != names.children.size())
    sigma->fail("needs one value, or one for each variable");

  md::Bias bias{.thermal_energy = read_thermal_energy(keys, setup, settings),
                .pace = steps_in(keys["pace"], settings)};
  for (const Value& name : names.children) {
    const int index = find_variable(setup.deck, name);
    if (std::ranges::count(bias.variables, index) > 0) name.fail("is given twice");
    const VariableUnit unit(variable_of(settings, index).type, setup.deck.units);
    if (sigma) bias.sigma.push_back(unit.read_width(sigma->item(bias.variables.size())));
    bias.variables.push_back(index);
  }
  bias.bias_factor = read_bias_factor(keys, setup, bias.thermal_energy);
  if (keys["type"].text == "metadynamics") {
    bias.method = read_metadynamics(keys, setup, settings, bias);
  } else {
    bias.method = read_opes(keys, setup, bias);
  }
  bias.continues = continues_bias(keys, setup, bias);
  edit_biasing(settings).bias = bias;
}

void add_bias_columns(const Setup& setup, std::vector<LogColumn>& columns) {
  if (!has_new_column_for(setup.deck, "bias", columns)) return;
  const auto add = [&](const std::string& name, Quantity quantity,
                       md::NamedValues md::Observables::*source) {
    columns.push_back(log_column(name, quantity, setup.deck.units, [=](const Sample& sample) {
      return value_or_zero(sample.seen.*source, name);
    }));
  };
  add("bias", Quantity::energy, &md::Observables::custom_energy);
  add("bias.offset", Quantity::energy, &md::Observables::force_values);
  add("bias.kernels", Quantity::number, &md::Observables::force_values);
  const auto has_opes = [](const Value& stage) {
    return stage.find("bias") && stage["bias"].find("barrier");
  };
  if (std::ranges::any_of(setup.deck["stages"].children, has_opes))
    add("bias.effective_samples", Quantity::number, &md::Observables::force_values);
}

void describe_bias(const Node& stage, driver::Methods& methods, std::string& sentence) {
  const Node& keys = stage["bias"];
  if (!keys) return;
  const std::string variables = joined_text(keys["variables"], " and "), pace = keys["pace"].text;
  if (keys["type"].text == "metadynamics") {
    sentence += fmt::format(
        ", under well-tempered metadynamics {} on {} with hills of {} every {} and a bias factor "
        "of {}, reweighted as in {}",
        methods.cite(
            "A. Barducci, G. Bussi and M. Parrinello, Phys. Rev. Lett. 100, 020603 (2008)"),
        variables, keys["height"].text, pace, keys["bias_factor"].text,
        methods.cite("P. Tiwary and M. Parrinello, J. Phys. Chem. B 119, 736 (2015)"));
    return;
  }
  const bool explores = keys["type"].text == "opes-explore";
  sentence += fmt::format(
      ", under OPES{} {} on {} with a barrier of {} and a kernel every {}",
      explores ? "-explore" : "",
      methods.cite(explores
                       ? "M. Invernizzi and M. Parrinello, J. Chem. Theory Comput. 18, 3988 (2022)"
                       : "M. Invernizzi and M. Parrinello, J. Phys. Chem. Lett. 11, 2731 (2020)"),
      variables, keys["barrier"].text, pace);
}

}  // namespace

Feature bias_feature() {
  return {.keys = {.stage = {for_dynamics(bias_key())}},
          .read_stage = read_bias,
          .add_columns = add_bias_columns,
          .add_outputs = add_reweighted_surfaces,
          .describe_stage = describe_bias,
          .plots = {
              {.stem = surface_prefix, .y = "free_energy", .group = "stage", .is_surface = true}}};
}

}  // namespace roil::mdsim
