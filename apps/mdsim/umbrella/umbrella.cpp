// `umbrella`: windows with a spring each along one variable, and the free energy along it.

#include "roil/mdsim/umbrella/umbrella.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include <fmt/core.h>

#include "roil/md/forces/variables/restraint.hpp"
#include "roil/mdsim/features/bias/collective_restraints.hpp"
#include "roil/mdsim/features/bias/free_energy_surfaces.hpp"
#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/setup/values.hpp"
#include "roil/mdsim/umbrella/profile.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

constexpr int max_umbrella_windows = 1000;
/// The name of the spring among a stage's restraints, and of its target among the parameters.
constexpr const char *umbrella_name = "umbrella", *umbrella_target = "umbrella.target";

Key umbrella_key() {
  return record(
             "umbrella", "windows along a variable, for its free energy",
             {text("variable", "the name of one of `variables`"),
              text("k", "k in k/2 (value - target)^2, in the variable's units"),
              list_of(text("range", "the first and the last target")
                          .about("For a dihedral, by default the whole turn."))
                  .of_length(2)
                  .optional()
                  .not_with("targets"),
              integer("windows", "the number of evenly spaced targets")
                  .about("By default they are 1.5 sqrt(kT / k) apart.")
                  .at_least(2)
                  .at_most(max_umbrella_windows)
                  .optional()
                  .not_with("targets"),
              list_of(text("targets", "or each window's target, rising")).optional(),
              interval("every", "the time between samples and exchanges")
                  .positive()
                  .by_default("500 steps"),
              integer("window", "the one window to run, counted from 0").at_least(0).optional(),
              flag("exchange", "exchange replicas between neighbouring windows").by_default("true"),
              bins_key()})
      .about("See [umbrella windows](enhanced-sampling.md#umbrella-windows).")
      .optional();
}

bool has_dynamics(const md::Stage& stage) {
  return std::holds_alternative<md::Dynamics>(stage.method);
}

/// The index of the first stage of dynamics, in which the windows go to their targets.
int approach_stage(const Setup& setup) {
  return static_cast<int>(std::ranges::find_if(setup.stages, has_dynamics) - setup.stages.begin());
}

std::vector<double> read_listed_targets(const Value& list, const VariableUnit& unit) {
  std::vector<double> targets;
  for (const Value& target : list.children) {
    targets.push_back(unit.read_value(target));
    if (targets.size() > 1 && targets.back() <= targets[targets.size() - 2])
      target.fail("the targets must rise");
  }
  if (targets.size() < 2 || targets.size() > max_umbrella_windows)
    list.fail(fmt::format("needs from 2 to {} values", max_umbrella_windows));
  return targets;
}

std::vector<double> read_umbrella_targets(const Value& keys, const Setup& setup,
                                          const md::Variable& variable, double k) {
  const VariableUnit unit(variable.type, setup.deck.units);
  const md::Stage& last = *std::find_if(setup.stages.rbegin(), setup.stages.rend(), has_dynamics);
  const double thermal_energy = read_thermal_energy(keys, setup, last);
  if (const Value* list = keys.find("targets")) return read_listed_targets(*list, unit);
  constexpr double turn = 2 * std::numbers::pi;
  double first = -turn / 2, span = turn;
  if (const Value* range = keys.find("range")) {
    first = unit.read_value(range->item(0));
    span = unit.read_value(range->item(1)) - first;
    if (span <= 0) range->fail("must rise");
    if (variable.is_periodic() && span > turn + 1e-9) range->fail("is more than a whole turn");
  } else if (!variable.is_periodic()) {
    keys.fail("needs 'range' or 'targets'");
  }
  // On a whole turn, the last window's neighbour is the first.
  const int ends = variable.is_periodic() && span > turn - 1e-9 ? 0 : 1;
  const Value* given = keys.find("windows");
  const double count =
      given ? static_cast<double>(given->integer)
            : std::max(std::ceil(span / (1.5 * std::sqrt(thermal_energy / k))) + ends, 2.0);
  if (count > max_umbrella_windows) {
    keys["k"].fail(
        fmt::format("is so stiff that the range needs {:.0f} windows, and the limit is {}", count,
                    max_umbrella_windows));
  }
  std::vector<double> targets(static_cast<std::size_t>(count));
  for (std::size_t index = 0; index < targets.size(); ++index)
    targets[index] = first + span * static_cast<double>(index) / (count - ends);
  return targets;
}

struct Umbrellas {
  md::CollectiveRestraint spring;
  std::vector<double> targets;
};

Umbrellas read_umbrellas(const Value& keys, const Setup& setup) {
  if (std::ranges::count_if(setup.stages, has_dynamics) < 2) {
    keys.fail(
        "needs two stages of dynamics: the first takes each window to its target, and the "
        "second samples there");
  }
  md::CollectiveRestraint spring{.variable = find_variable(setup.deck, keys["variable"]),
                                 .name = umbrella_name};
  const md::Variable& variable = variable_of(setup.stages.front(), *spring.variable);
  spring.k = VariableUnit(variable.type, setup.deck.units).read_stiffness(keys["k"]);
  if (spring.k == 0) keys["k"].fail("must be positive");
  std::vector<double> targets = read_umbrella_targets(keys, setup, variable, spring.k);
  const Value* only = keys.find("window");
  if (only && only->integer >= std::ssize(targets))
    only->fail(fmt::format("the last window is {}", targets.size() - 1));
  spring.target = targets[only ? only->integer : 0];
  return {spring, std::move(targets)};
}

void refuse_other_sampling(const Deck& deck) {
  const Value* keys = deck.root.find("umbrella");
  if (!keys) return;
  for (const char* other : {"exchange", "alchemy", "bias", "plumed"}) {
    if (deck.root.find(other) || any_stage_has(deck, other))
      keys->fail(fmt::format("does not go with '{}'", other));
  }
}

/// The set-up is that of the first window, or of the only one.
void add_umbrella_springs(Setup& setup, const Archive* /*resumed*/) {
  const Value* keys = setup.deck.root.find("umbrella");
  if (!keys || setup.purpose != Setup::Purpose::dynamics) return;
  const Umbrellas umbrellas = read_umbrellas(*keys, setup);
  md::CollectiveRestraint whole_range = umbrellas.spring;
  whole_range.target = umbrellas.targets.front();
  whole_range.travel = umbrellas.targets.back() - umbrellas.targets.front();
  keys->blame([&] {
    const PreparedSystem& system = setup.system;
    require_reachable_target(whole_range, variable_of(setup.stages.front(), *whole_range.variable),
                             md::GroupImages(system.topology, system.frame, system.periodic));
  });
  const int first = approach_stage(setup);
  for (int stage = first; stage < std::ssize(setup.stages); ++stage)
    setup.stages[stage].collective_restraints.push_back(umbrellas.spring);
  setup.stages[first].collective_restraints.back().start =
      md::CollectiveRestraint::Start::approaching;
}

void describe_umbrellas(const Node& deck, driver::Methods& methods) {
  const Node& keys = deck["umbrella"];
  if (!keys) return;
  methods.say(
      fmt::format("Umbrella windows {} held {} with springs of {}{}, and MBAR {} gave the free "
                  "energy from samples every {}.",
                  methods.cite("G. M. Torrie and J. P. Valleau, J. Comput. Phys. 23, 187 (1977)"),
                  keys["variable"].text, keys["k"].text,
                  keys["exchange"].text == "true" ? " and exchanged replicas" : "",
                  methods.cite("M. R. Shirts and J. D. Chodera, J. Chem. Phys. 129, 124105 (2008)"),
                  keys["every"].text));
}

}  // namespace

std::optional<Windows> find_umbrella_windows(const Setup& setup) {
  if (!setup.deck.root.find("umbrella")) return std::nullopt;
  const Value& keys = setup.deck["umbrella"];
  const Umbrellas umbrellas = read_umbrellas(keys, setup);
  const std::vector<double>& targets = umbrellas.targets;
  const md::Variable& variable = variable_of(setup.stages.front(), *umbrellas.spring.variable);
  const VariableUnit unit(variable.type, setup.deck.units);
  const int first = approach_stage(setup);

  Windows windows{.every = &keys["every"], .exchanges = keys["exchange"].flag, .keys = &keys};
  if (const Value* only = keys.find("window")) windows.only = static_cast<int>(only->integer);
  for (const double target : targets) windows.parameters.push_back({{umbrella_target, target}});
  windows.specialize = [targets, first](Setup& own, int window) {
    for (int stage = first; stage < std::ssize(own.stages); ++stage)
      own.stages[stage].collective_restraints.back().target = targets[window];
  };
  windows.acts_in = [first](int stage) { return stage > first; };
  windows.values = {unit.column(variable.name)};
  windows.values.front().scale = unit.scale();
  const md::VariableRestraint spring{.is_periodic = variable.is_periodic()};
  windows.sample = [=, name = variable.name, k = umbrellas.spring.k](md::Context& context,
                                                                     int /*window*/) {
    const double value = context.observe().force_values.at(name);
    WindowSample sample{.values = {value}};
    for (const double target : targets)
      sample.energies.push_back(k / 2 * md::square(spring.stretch(value, target)));
    return sample;
  };
  windows.advise = [targets, unit](int window) {
    return fmt::format("add a target at {}, or sample for longer",
                       unit.show((targets[window] + targets[window + 1]) / 2));
  };
  windows.describe = [targets, unit](Report& report) {
    std::vector<Report> shown;
    shown.reserve(targets.size());
    for (const double target : targets)
      shown.push_back(Report::measure(target * unit.scale(), unit.column("").unit, 4));
    report["targets"] = Report::list(shown);
  };
  const UmbrellaProfile profile{windows.values.front(), variable.is_periodic(),
                                static_cast<int>(keys["bins"].integer), setup.deck.units};
  windows.files = {profile.file_name()};
  windows.conclude = [profile](const WindowResults& results, Report& /*summary*/) {
    profile.write(results);
  };
  return windows;
}

Feature umbrella_feature() {
  return {.keys = {.top = {umbrella_key()}},
          .check_keys = refuse_other_sampling,
          .complete = add_umbrella_springs,
          .describe_run = describe_umbrellas};
}

}  // namespace roil::mdsim
