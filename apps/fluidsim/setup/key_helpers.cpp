#include "roil/fluidsim/setup/key_helpers.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "roil/io/deck/scalars.hpp"

namespace roil::fluidsim {

deck::Key number_key(const std::string& name, const std::string& help) {
  return deck::quantity(name, Quantity::number, help);
}

deck::Key length_key(const std::string& name, const std::string& help) {
  return deck::quantity(name, Quantity::length, help);
}

deck::Key wavenumber_key(const std::string& name, const std::string& help) {
  return deck::quantity(name, "/m", help);
}

deck::Key point_key(const std::string& name, const std::string& help) {
  return deck::list_of(length_key(name, help));
}

deck::Key acceleration_key(const std::string& name, const std::string& help) {
  return deck::list_of(deck::quantity(name, "m/s^2", help));
}

deck::Key velocity_key(const std::string& variables, const std::string& help) {
  return deck::list_of(
      deck::quantity("velocity", Quantity::velocity, help).or_expression_in(variables));
}

deck::Key corners_key(const std::string& name, const std::string& help) {
  return deck::record(
      name, help, {point_key("min", "the lowest corner"), point_key("max", "the highest corner")});
}

deck::Key fixed_temperature_key() {
  return deck::quantity("temperature", Quantity::temperature, "the temperature that it holds")
      .about(
          "Without one, a wall or a body is insulated, and an inlet lets in fluid at the initial "
          "temperature.")
      .optional();
}

deck::Key fixed_scalars_key() {
  return deck::table_of(number_key("scalars", "the values that it holds")).optional();
}

double parse_quantity(const deck::Key& key, const deck::Value& value, const std::string& text,
                      const UnitSystem& units) {
  deck::Value parsed{.key = &key, .text = text};
  value.blame([&] { deck::read_scalar(parsed, units, {}); });
  return parsed.number;
}

void require_plain_name(const deck::Value& value, const std::string& name) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) || c == '_' || c == '-' || c == '+' || c == ' ' || c == '.' || c > 127;
  };
  if (name.empty() || name[0] == '.' || !std::all_of(name.begin(), name.end(), is_plain)) {
    value.fail(fmt::format("'{}' can't be a name; use letters, digits, '_' and '-'", name));
  }
}

SolverType solver_type(const deck::Deck& deck) {
  return deck["solver"]["type"].text == "spectral" ? SolverType::spectral : SolverType::lattice;
}

void require_lattice(const deck::Deck& deck, const deck::Value* value) {
  if (value && solver_type(deck) != SolverType::lattice)
    value->fail("the spectral solver has only empty, periodic boxes; use 'solver.type: lbm'");
}

void require_spectral(const deck::Deck& deck, const deck::Value* value) {
  if (value && solver_type(deck) != SolverType::spectral)
    value->fail("needs 'solver.type: spectral'");
}

const deck::Value* find_in(const deck::Deck& deck, std::string_view record, std::string_view name) {
  const deck::Value* keys = deck.root.find(record);
  return keys ? keys->find(name) : nullptr;
}

}  // namespace roil::fluidsim
