#pragma once

#include <string>
#include <vector>

#include "roil/fluidsim/features/list.hpp"

// What `deck_keys` is made of.
namespace roil::fluidsim {

deck::Key boundaries_key();
deck::Key bodies_key();
deck::Key temperature_key();
deck::Key scalars_key();
deck::Key tracers_key();
std::vector<deck::Key> output_keys();

inline deck::Key number_key(const std::string& name, const std::string& help) {
  return deck::quantity(name, Quantity::number, help);
}

inline deck::Key length_key(const std::string& name, const std::string& help) {
  return deck::quantity(name, Quantity::length, help);
}

inline deck::Key point_key(const std::string& name, const std::string& help) {
  return deck::list_of(length_key(name, help));
}

inline deck::Key acceleration_key(const std::string& name, const std::string& help) {
  return deck::list_of(deck::quantity(name, "m/s^2", help));
}

inline deck::Key velocity_key(const std::string& variables, const std::string& help) {
  return deck::list_of(
      deck::quantity("velocity", Quantity::velocity, help).or_expression_in(variables));
}

inline deck::Key corners_key(const std::string& name, const std::string& help) {
  return deck::record(
      name, help, {point_key("min", "the lowest corner"), point_key("max", "the highest corner")});
}

}  // namespace roil::fluidsim
