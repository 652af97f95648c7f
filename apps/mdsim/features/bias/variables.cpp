// `variables`: named functions of the positions. Each has a column in the log, and restraints and
// biases may act on it.

#include "roil/mdsim/features/bias/variables.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "roil/md/forces/restraints/group_images.hpp"
#include "roil/md/state/cell.hpp"
#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/setup/values.hpp"
#include "roil/model/limits.hpp"
#include "roil/model/molecules/molecules.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;
using VariableType = md::Variable::Type;

Key variables_key() {
  const std::vector<std::string> of_atoms = {"distance", "angle",    "dihedral",    "position",
                                             "rmsd",     "gyration", "coordination"};
  std::vector<std::string> types = of_atoms;
  types.emplace_back("expression");
  const auto only_for = [](const char* type, const Key& key) {
    return key.only_with("type", {type});
  };
  return table_of(record(
      "variables", "collective variables, by name",
      {choice("type", types, "what it measures")
           .about("[Collective variables](variables.md) has the formulas."),
       list_of(text("groups", "a selection for each group"))
           .or_single()
           .only_with("type", of_atoms),
       only_for("distance", axes_key("the directions that count")),
       only_for("position", axis_key("axis", "the coordinate to take").or_else("direction")),
       only_for("position", list_of(quantity("direction", Quantity::number, "or any direction"))
                                .of_length(3)
                                .optional()),
       only_for("rmsd", file("reference", "the coordinates to compare with")
                            .about("They are those of the whole system. By default the input's.")
                            .optional()),
       only_for("coordination",
                quantity("radius", Quantity::length, "where a pair counts half").positive()),
       only_for("coordination", integer("exponent", "n in 1 / (1 + (r / radius)^n), which is even")
                                    .at_least(2)
                                    .at_most(48)
                                    .by_default("6")),
       only_for("coordination", quantity("cutoff", Quantity::length, "where a pair ceases to count")
                                    .about("By default three times the radius.")
                                    .positive()
                                    .optional()),
       only_for("expression", text("formula", "a formula in the variables above this one"))}));
}

VariableType read_variable_type(const Value& keys) {
  return keys["type"].pick<VariableType>({{"distance", VariableType::distance},
                                          {"angle", VariableType::angle},
                                          {"dihedral", VariableType::dihedral},
                                          {"position", VariableType::position},
                                          {"rmsd", VariableType::rmsd},
                                          {"gyration", VariableType::gyration},
                                          {"coordination", VariableType::coordination},
                                          {"expression", VariableType::expression}});
}

void check_group_count(const Value& keys) {
  const std::string& type = keys["type"].text;
  const std::size_t count = keys["groups"].children.size();
  const bool takes_one_or_two = type == "position" || type == "coordination";
  const std::size_t wanted = type == "dihedral"   ? 4
                             : type == "angle"    ? 3
                             : type == "distance" ? 2
                                                  : 1;
  if (count == wanted || (takes_one_or_two && count == 2)) return;
  keys["groups"].fail(
      fmt::format("'{}' takes {}{}, not {}", type, wanted, takes_one_or_two ? " or 2" : "", count));
}

Vec3d read_variable_direction(const Value& keys) {
  Vec3d direction{};
  if (const Value* axis = keys.find("axis")) {
    direction[read_axis(*axis)] = 1;
    return direction;
  }
  for (int axis = 0; axis < 3; ++axis) direction[axis] = keys["direction"].item(axis).number;
  if (!(norm(direction) > 0)) keys["direction"].fail("is zero");
  return direction / norm(direction);
}

/// The group's positions in the reference, made whole as the group itself is.
std::vector<Vec3d> read_rmsd_reference(const Value& keys, const Setup& setup,
                                       const md::Variable& variable) {
  const PreparedSystem& system = setup.system;
  Frame frame = system.frame;
  if (const Value* path = keys.find("reference")) {
    Topology topology = system.topology;
    frame = path->blame([&] { return read_coordinates(path->text, topology, setup.files.options); })
                .frame;
    make_whole(system.topology, frame, system.periodic);
  }
  const std::vector<Vec3d> shifts = keys.blame(
      [&] { return md::GroupImages(system.topology, frame, system.periodic).find(variable); });
  std::vector<Vec3d> reference;
  for (const int atom : variable.groups.front()) {
    const Vec3d shift = frame.box.value_or(Box{}).cartesian(shifts[reference.size()]);
    reference.push_back(frame.positions[atom] + shift);
  }
  return reference;
}

void read_coordination(const Value& keys, const Setup& setup, md::Variable& variable) {
  variable.radius = keys["radius"].number;
  variable.cutoff = find_number(keys, "cutoff").value_or(3 * variable.radius);
  variable.exponent = static_cast<int>(keys["exponent"].integer);
  if (variable.exponent % 2 != 0) keys["exponent"].fail("must be even");
  if (variable.cutoff <= variable.radius) keys["cutoff"].fail("must be longer than the radius");
  const auto show = [&](double length) { return setup.deck.units.show(length, Quantity::length); };
  for (int axis = 0; axis < 3 && setup.system.frame.box; ++axis) {
    const double half = md::heights_of(*setup.system.frame.box)[axis] / 2;
    if (!setup.system.periodic[axis] || variable.cutoff <= half) continue;
    keys.fail(fmt::format("its cutoff of {} is beyond half the box, {}; give a shorter 'cutoff'",
                          show(variable.cutoff), show(half)));
  }
  const std::size_t pairs = variable.groups.front().size() * variable.groups.back().size();
  if (pairs > limits::coordination_pairs) {
    keys["groups"].fail(
        fmt::format("make {} pairs, and the limit is {}", pairs, limits::coordination_pairs));
  }
}

md::Variable read_variable(const Value& keys, const Setup& setup,
                           const std::vector<md::FormulaName>& earlier) {
  if (!md::is_variable_name(keys.name) || keys.name.size() > 64)
    keys.fail("a name has up to 64 letters, digits and '_', starts with a letter, and is not 'pi'");
  md::Variable variable{keys.name, read_variable_type(keys)};
  if (const Value* formula = keys.find("formula")) {
    variable.formula = formula->blame([&] { return md::parse_formula(formula->text, earlier); });
    return variable;
  }
  check_group_count(keys);
  variable.groups = read_groups(keys["groups"], setup.system.topology);
  const auto [x, y, z] = read_axes(keys);
  variable.axes = variable.type == VariableType::position ? read_variable_direction(keys)
                                                          : Vec3<bool>{x, y, z}.as<double>();
  const bool needs_several = variable.groups.size() == 1 && variable.type != VariableType::position;
  if (needs_several && variable.groups.front().size() < 2)
    keys["groups"].fail("selects only one atom");
  if (variable.type == VariableType::rmsd)
    variable.reference = read_rmsd_reference(keys, setup, variable);
  if (variable.type == VariableType::coordination) read_coordination(keys, setup, variable);
  return variable;
}

std::vector<md::Variable> read_variables(const Value& table, const Setup& setup) {
  std::vector<md::Variable> variables;
  std::vector<md::FormulaName> names;
  for (const Value& keys : table.children) {
    variables.push_back(read_variable(keys, setup, names));
    const VariableUnit unit(variables.back().type, setup.deck.units);
    names.push_back({keys.name, unit.is_length() ? unit.scale() : 1});
  }
  return variables;
}

/// The context checks this when each stage starts. For the first, the input already tells.
void check_variables(Setup& setup, const Archive* resumed) {
  const Value* table = setup.deck.root.find("variables");
  if (!table || resumed || setup.stages.empty()) return;
  const md::GroupImages images(setup.system.topology, setup.system.frame, setup.system.periodic);
  for (int index = 0; index < std::ssize(table->children); ++index)
    table->children[index].blame([&] { images.find(variable_of(setup.stages.front(), index)); });
}

void add_variable_columns(const Setup& setup, std::vector<LogColumn>& columns) {
  const Value* table = setup.deck.root.find("variables");
  if (!table) return;
  for (const Value& keys : table->children) {
    require_new_column(keys, keys.name, columns);
    const VariableUnit unit(read_variable_type(keys), setup.deck.units);
    const Column heading = unit.column(keys.name);
    const auto value = [name = keys.name, scale = unit.scale()](const Sample& sample) {
      return sample.seen.force_values.at(name) * scale;
    };
    columns.push_back({heading, value});
  }
}

}  // namespace

void add_variables(const Setup& setup, md::Stage& stage) {
  const Value* table = setup.deck.root.find("variables");
  if (!table) return;
  edit_biasing(stage).variables =
      setup.stages.empty()
          ? std::make_shared<const std::vector<md::Variable>>(read_variables(*table, setup))
          : setup.stages.front().biasing->variables;
}

Feature variables_feature() {
  return {.keys = {.top = {variables_key().optional()}},
          .read_stage = [](const Value&, const Setup& setup,
                           md::Stage& stage) { add_variables(setup, stage); },
          .complete = check_variables,
          .add_columns = add_variable_columns};
}

}  // namespace roil::mdsim
