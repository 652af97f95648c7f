#include <algorithm>
#include <numbers>
#include <utility>

#include <fmt/core.h>

#include "roil/io/deck/scalars.hpp"
#include "roil/mdsim/features/bias/variables.hpp"
#include "roil/mdsim/setup/values.hpp"
#include "roil/model/spelling.hpp"

namespace roil::mdsim {

using namespace deck;

VariableUnit::VariableUnit(md::Variable::Type type, const UnitSystem& units) : units_(units) {
  using Type = md::Variable::Type;
  if (type == Type::angle || type == Type::dihedral) kind_ = Kind::angle;
  if (type == Type::coordination || type == Type::expression) kind_ = Kind::number;
}

double VariableUnit::read(const Value& key, const Key& declared) const {
  Value value = key;
  value.key = &declared;
  key.blame([&] { read_scalar(value, units_, {}); });
  return value.number;
}

double VariableUnit::read_value(const Value& key) const {
  if (kind_ == Kind::angle) return read(key, quantity(key.name, "rad", ""));
  return read(key, quantity(key.name, is_length() ? Quantity::length : Quantity::number, ""));
}

double VariableUnit::read_width(const Value& key) const {
  const double width = read_value(key);
  if (width <= 0) key.fail(fmt::format("must be positive, not '{}'", key.text));
  return width;
}

double VariableUnit::read_stiffness(const Value& key) const {
  if (kind_ == Kind::angle) return read(key, quantity(key.name, "kJ/mol/rad^2", "").at_least(0));
  return read(
      key,
      quantity(key.name, is_length() ? Quantity::stiffness : Quantity::energy, "").at_least(0));
}

double VariableUnit::read_force(const Value& key) const {
  return read(key, quantity(key.name, is_length() ? Quantity::force : Quantity::energy, ""));
}

double VariableUnit::scale() const {
  if (kind_ == Kind::angle) return 180 / std::numbers::pi;
  return is_length() ? units_.scale(Quantity::length) : 1;
}

Column VariableUnit::column(const std::string& name) const {
  if (kind_ == Kind::angle) return {name, "deg"};
  return {name, is_length() ? std::string(units_.unit(Quantity::length)) : ""};
}

std::string VariableUnit::show(double value) const {
  const std::string unit = column("").unit;
  return fmt::format("{:.4g}{}{}", value * scale(), unit.empty() ? "" : " ", unit);
}

int find_variable(const Deck& deck, const Value& name) {
  const Value* table = deck.root.find("variables");
  if (!table) name.fail(fmt::format("the deck has no 'variables' to define '{}'", name.text));
  std::vector<std::string> names;
  for (const Value& keys : table->children) {
    if (keys.name == name.text) return static_cast<int>(names.size());
    names.push_back(keys.name);
  }
  name.fail(fmt::format("there is no variable '{}'{}", name.text, suggestion(name.text, names)));
}

md::Biasing& edit_biasing(md::Stage& stage) {
  const auto copy = std::make_shared<md::Biasing>(stage.biasing ? *stage.biasing : md::Biasing{});
  stage.biasing = copy;
  return *copy;
}

std::vector<std::vector<int>> read_groups(const Value& list, const Topology& topology) {
  std::vector<std::vector<int>> groups;
  for (const Value& group : list.children) {
    std::vector<int> atoms = read_selection(group, topology);
    std::erase_if(atoms, [&](int atom) {
      return topology.atoms[atom].mass == 0 && !topology.atoms[atom].is_fixed;
    });
    if (atoms.empty()) group.fail("selects only virtual sites, which have no mass");
    if (std::ranges::count(groups, atoms) > 0)
      group.fail("selects the same atoms as an earlier group");
    groups.push_back(std::move(atoms));
  }
  return groups;
}

void require_new_column(const Value& key, const std::string& name,
                        const std::vector<LogColumn>& columns) {
  const auto has_name = [&](const LogColumn& column) { return column.heading.name == name; };
  if (name == "step" || name == "time" || name == "stage" || name == "strain" ||
      std::ranges::any_of(columns, has_name)) {
    key.fail("the log has a column of this name already");
  }
}

bool has_new_column_for(const Deck& deck, const std::string& name,
                        const std::vector<LogColumn>& columns) {
  for (const Value& stage : deck["stages"].children) {
    if (!stage.find(name)) continue;
    require_new_column(stage[name], name, columns);
    return true;
  }
  return false;
}

double value_or_zero(const md::NamedValues& values, const std::string& name) {
  const auto found = values.find(name);
  return found == values.end() ? 0 : found->second;
}

double read_thermal_energy(const Value& key, const Setup& setup, const md::Stage& stage) {
  const auto& thermostat = std::get<md::Dynamics>(stage.method).thermostat;
  if (!thermostat || thermostat->temperature <= 0 ||
      thermostat->final_temperature.value_or(thermostat->temperature) != thermostat->temperature) {
    key.fail("needs a thermostat at one temperature above zero");
  }
  return setup.system.topology.boltzmann * thermostat->temperature;
}

}  // namespace roil::mdsim
