// `collective_restraints`: springs, walls and constant forces on named variables, and springs on
// distances and dihedral angles that they define themselves.

#include "roil/mdsim/features/bias/collective_restraints.hpp"

#include <algorithm>
#include <map>
#include <numbers>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "roil/mdsim/features/bias/variables.hpp"
#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/setup/values.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

Key collective_restraints_key() {
  const auto linear = [](const Key& key) {
    return key.only_with("type", {"distance", "center-of-mass"});
  };
  const auto angular = [](const Key& key) { return key.only_with("type", {"dihedral"}); };
  const auto on_variable = [](const Key& key) { return key.only_with("variable"); };
  const auto spring = [](const Key& key) { return key.only_with("variable").not_with("force"); };
  return list_of(record(
      "collective_restraints", "springs on variables, or on the centres of mass of groups of atoms",
      {text("name", "its column in the log")
           .about("It is 0 in stages without this restraint. With `k` at zero, the value is only "
                  "logged.")
           .not_with("variable"),
       on_variable(text("name", "the first part of a moving restraint's columns in the log")
                       .about("By default the variable's name.")
                       .optional()),
       choice("type", {"distance", "dihedral", "center-of-mass"}, "what is held")
           .about(
               "The `distance` of two groups, the `dihedral` angle of four, which is logged in "
               "degrees, or the distance of one's `center-of-mass` from where the stage found it.")
           .or_else("variable"),
       list_of(text("groups", "a selection for each group")).or_single().only_with("type"),
       linear(quantity("k", Quantity::stiffness, "k in k/2 (value - target)^2").at_least(0)),
       angular(quantity("k", "kJ/mol/rad^2", "k in k/2 (value - target)^2").at_least(0)),
       quantity("target", Quantity::length, "the distance at rest")
           .about("Between different molecules it is at most half of the box.")
           .at_least(0)
           .only_with("type", {"distance"}),
       angular(quantity("target", "rad", "the angle at rest")),
       linear(axes_key("the directions that count")),
       text("variable", "or the name of one of `variables`").optional(),
       spring(text("k", "k in k/2 (value - target)^2, in the variable's units")),
       spring(text("target", "the value at rest")),
       spring(text("final_target", "where the target has moved by the stage's end")
                  .about("It moves at a steady rate, and the log has its work.")
                  .optional()),
       spring(flag("relative", "count the targets from the value at the stage's start").optional()),
       spring(choice("wall", {"lower", "upper"}, "act only below or only above the target")
                  .optional()),
       on_variable(
           text("force", "in place of a spring, a constant force that raises the variable")
               .about("For an angle or a plain number it is an energy, per radian or per unit.")
               .optional())}));
}

md::CollectiveRestraint read_collective_restraint(const Value& keys, const Topology& topology) {
  const Value& groups = keys["groups"];
  const auto count =
      keys["type"].pick<std::size_t>({{"center-of-mass", 1}, {"distance", 2}, {"dihedral", 4}});
  if (groups.children.size() != count) {
    groups.fail(
        fmt::format("'{}' takes {}, not {}", keys["type"].text, count, groups.children.size()));
  }
  return {read_groups(groups, topology), keys["k"].number, find_number(keys, "target").value_or(0),
          read_axes(keys)};
}

md::CollectiveRestraint read_variable_restraint(const Value& keys, const Setup& setup,
                                                const md::Stage& stage) {
  using Restraint = md::CollectiveRestraint;
  Restraint restraint{.variable = find_variable(setup.deck, keys["variable"])};
  const md::Variable& variable = variable_of(stage, *restraint.variable);
  const VariableUnit unit(variable.type, setup.deck.units);
  if (const Value* force = keys.find("force")) {
    restraint.shape = Restraint::Shape::linear;
    restraint.k = -unit.read_force(*force);
    return restraint;
  }
  restraint.k = unit.read_stiffness(keys["k"]);
  restraint.target = unit.read_value(keys["target"]);
  if (const Value* last = keys.find("final_target")) {
    if (!std::holds_alternative<md::Dynamics>(stage.method))
      last->fail("does not go with 'minimize'");
    restraint.travel = unit.read_value(*last) - restraint.target;
  }
  if (const Value* relative = keys.find("relative"); relative && relative->flag)
    restraint.start = Restraint::Start::relative;
  if (const Value* wall = keys.find("wall"))
    restraint.shape =
        wall->text == "lower" ? Restraint::Shape::lower_wall : Restraint::Shape::upper_wall;
  return restraint;
}

void read_collective_restraints(const Value& stage, const Setup& setup, md::Stage& settings) {
  const Value* list = stage.find("collective_restraints");
  if (!list) return;
  for (const Value& keys : list->children) {
    settings.collective_restraints.push_back(
        keys.find("variable") ? read_variable_restraint(keys, setup, settings)
                              : read_collective_restraint(keys, setup.system.topology));
  }
}

/// The context checks a stage's restraints when that stage starts. This spares the wait where the
/// input already tells: for targets until a strain has stretched the box, and for groups until
/// dynamics has moved them.
void check_collective_restraints(Setup& setup, const Archive* resumed) {
  if (resumed) return;
  std::optional<md::GroupImages> images;
  bool has_moved = false;
  for (std::size_t index = 0; index < setup.stages.size(); ++index) {
    const md::Stage& stage = setup.stages[index];
    if (stage.deformation) return;
    for (std::size_t k = 0; k < stage.collective_restraints.size(); ++k) {
      if (!images) images.emplace(setup.system.topology, setup.system.frame, setup.system.periodic);
      setup.stage_keys(index)["collective_restraints"].children[k].blame([&] {
        const md::CollectiveRestraint& restraint = stage.collective_restraints[k];
        if (restraint.variable)
          return require_reachable_target(restraint, variable_of(stage, *restraint.variable),
                                          *images);
        images->require_near_target(restraint);
        if (!has_moved) images->find(restraint);
      });
    }
    const auto* dynamics = std::get_if<md::Dynamics>(&stage.method);
    if (dynamics && dynamics->strain) return;
    has_moved = has_moved || dynamics;
  }
}

/// Restraints of one name in several stages share a column.
struct RestraintColumn {
  std::string name;
  bool is_angle;
  /// For each stage that has the restraint, its index among that stage's.
  std::map<int, int> index_by_stage;

  double operator()(const Sample& sample) const {
    const auto found = index_by_stage.find(sample.stage);
    return found == index_by_stage.end() ? 0 : sample.seen.restraint_values.at(found->second);
  }
};

std::vector<RestraintColumn> read_restraint_columns(const Deck& deck,
                                                    const std::vector<LogColumn>& others) {
  std::vector<RestraintColumn> columns;
  std::map<std::string, std::size_t> column_by_name;
  const std::vector<Value>& stages = deck["stages"].children;
  for (int stage = 0; stage < std::ssize(stages); ++stage) {
    const Value* list = stages[stage].find("collective_restraints");
    for (int index = 0; list && index < std::ssize(list->children); ++index) {
      const Value& keys = list->children[index];
      if (keys.find("variable")) continue;
      const Value& name = keys["name"];
      const bool is_angle = keys["type"].text == "dihedral";
      const auto [entry, is_new] = column_by_name.try_emplace(name.text, columns.size());
      if (is_new) require_new_column(name, name.text, others);
      if (is_new) columns.push_back({name.text, is_angle, {}});
      RestraintColumn& column = columns[entry->second];
      if (column.is_angle != is_angle) name.fail("names both a distance and an angle");
      if (!column.index_by_stage.emplace(stage, index).second) {
        name.fail("the stage has a restraint of this name already");
      }
    }
  }
  return columns;
}

/// NAME.target and NAME.work. Moving restraints of one name in several stages share them.
void add_moving_restraint_columns(const Setup& setup, std::vector<LogColumn>& columns) {
  struct Moving {
    int variable;
    std::map<int, int> index_by_stage;
  };
  std::map<std::string, Moving> by_name;
  for (int stage = 0; stage < std::ssize(setup.stages); ++stage) {
    const Value* list = setup.stage_keys(stage).find("collective_restraints");
    for (int index = 0; list && index < std::ssize(list->children); ++index) {
      const Value& keys = list->children[index];
      if (!keys.find("final_target")) continue;
      const Value& name = keys.find("name") ? keys["name"] : keys["variable"];
      require_plain_name(name, name.text);
      const int variable = *setup.stages[stage].collective_restraints[index].variable;
      Moving& moving = by_name.try_emplace(name.text, Moving{variable}).first->second;
      if (moving.variable != variable || !moving.index_by_stage.emplace(stage, index).second)
        name.fail("another moving restraint has this name; give each a 'name' of its own");
    }
  }
  for (const auto& [name, moving] : by_name) {
    const auto reported = [indices = moving.index_by_stage](const char* part, double scale) {
      return [=](const Sample& sample) {
        const auto found = indices.find(sample.stage);
        if (found == indices.end()) return 0.0;
        return scale * sample.seen.force_values.at(
                           fmt::format("collective_restraints.{}.{}", found->second, part));
      };
    };
    const VariableUnit unit(variable_of(setup.stages.front(), moving.variable).type,
                            setup.deck.units);
    const Column heading = unit.column(name + ".target");
    columns.push_back({heading, reported("target", unit.scale())});
    columns.push_back(
        log_column(name + ".work", Quantity::energy, setup.deck.units, reported("work", 1)));
  }
}

void add_restraint_columns(const Setup& setup, std::vector<LogColumn>& columns) {
  add_moving_restraint_columns(setup, columns);
  for (const RestraintColumn& restraint : read_restraint_columns(setup.deck, columns)) {
    if (!restraint.is_angle) {
      columns.push_back(log_column(restraint.name, Quantity::length, setup.deck.units, restraint));
      continue;
    }
    const auto in_degrees = [restraint](const Sample& sample) {
      return restraint(sample) * 180 / std::numbers::pi;
    };
    const Column heading{restraint.name, "deg"};
    columns.push_back({heading, in_degrees});
  }
}

void describe_moving_restraints(const Node& stage, driver::Methods& /*methods*/,
                                std::string& sentence) {
  for (const Node& keys : stage["collective_restraints"].children) {
    if (!keys["final_target"]) continue;
    sentence += fmt::format(", while a spring of {} moved {} from {} to {}{}", keys["k"].text,
                            keys["variable"].text, keys["target"].text, keys["final_target"].text,
                            keys["relative"].text == "true" ? " beyond its first value" : "");
  }
}

}  // namespace

void require_reachable_target(const md::CollectiveRestraint& restraint,
                              const md::Variable& variable, const md::GroupImages& images) {
  using Type = md::Variable::Type;
  if (restraint.start == md::CollectiveRestraint::Start::relative) return;
  const auto [least, most] = std::minmax({restraint.target, restraint.target + restraint.travel});
  const bool has_sign = variable.type == Type::dihedral || variable.type == Type::position ||
                        variable.type == Type::expression;
  if (!has_sign && least < 0)
    throw InputError(fmt::format("its target is negative, which '{}' never is", variable.name));
  if (variable.type == Type::angle && most > std::numbers::pi + 1e-9)
    throw InputError(
        fmt::format("its target is above 180 deg, which '{}' never is", variable.name));
  if (variable.type != Type::distance && variable.type != Type::position) return;
  const auto [x, y, z] = variable.axes;
  images.require_near_target(
      {variable.groups, restraint.k, std::max(most, -least), {x != 0, y != 0, z != 0}});
}

Feature collective_restraints_feature() {
  return {.keys = {.stage = {collective_restraints_key().or_empty().optional()}},
          .read_stage = read_collective_restraints,
          .complete = check_collective_restraints,
          .add_columns = add_restraint_columns,
          .describe_stage = describe_moving_restraints};
}

}  // namespace roil::mdsim
