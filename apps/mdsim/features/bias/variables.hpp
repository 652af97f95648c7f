#pragma once

// What the features that act on named variables share: finding one, and the units of its values.

#include <functional>
#include <string>
#include <vector>

#include "roil/mdsim/setup/log_layout.hpp"
#include "roil/model/molecules/bias/biasing.hpp"

namespace roil::mdsim {

/// What a variable measures. Logs and files have lengths in the deck's unit, and angles in degrees.
class VariableUnit {
 public:
  VariableUnit(md::Variable::Type type, const UnitSystem& units);

  /// These read a key that is declared as text, since its unit depends on the variable. The last
  /// two are an energy over the square of the variable's unit, and over that unit.
  double read_value(const deck::Value& key) const;
  double read_width(const deck::Value& key) const;
  double read_stiffness(const deck::Value& key) const;
  double read_force(const deck::Value& key) const;

  bool is_length() const { return kind_ == Kind::length; }
  /// The factor from the model's unit to that of `column`.
  double scale() const;
  Column column(const std::string& name) const;
  /// Such as "0.35 nm".
  std::string show(double value) const;

 private:
  enum class Kind { length, angle, number };

  double read(const deck::Value& key, const deck::Key& declared) const;

  Kind kind_ = Kind::length;
  UnitSystem units_;
};

/// Gives the deck's variables, if it has any, to the stage that follows `setup.stages`.
void add_variables(const Setup& setup, md::Stage& stage);

/// The index of the variable that `name` names. Throws InputError if the deck has none such.
int find_variable(const deck::Deck& deck, const deck::Value& name);

/// The stage's variable at `index`.
inline const md::Variable& variable_of(const md::Stage& stage, int index) {
  return (*stage.biasing->variables)[index];
}

/// Gives the stage a copy of its settings of biases, which the caller may change.
md::Biasing& edit_biasing(md::Stage& stage);

/// The atoms with a mass of each selection in the list. Throws InputError for a group that has
/// none, or that repeats another.
std::vector<std::vector<int>> read_groups(const deck::Value& list, const Topology& topology);

/// Throws InputError at `key` if the log has a column of this name.
void require_new_column(const deck::Value& key, const std::string& name,
                        const std::vector<LogColumn>& columns);

/// Whether a stage has the key `name`. If so, the log may not have a column of that name yet.
bool has_new_column_for(const deck::Deck& deck, const std::string& name,
                        const std::vector<LogColumn>& columns);

/// The entry of that name, or zero in a stage that has none.
double value_or_zero(const md::NamedValues& values, const std::string& name);

/// kT of the stage's thermostat. Throws InputError at `key` unless it has one at a fixed
/// temperature.
double read_thermal_energy(const deck::Value& key, const Setup& setup, const md::Stage& stage);

}  // namespace roil::mdsim
