#pragma once

#include <array>
#include <string>
#include <string_view>

namespace roil {

/// A product of powers of base units. A mole is a plain number, so kJ/mol is an energy.
struct Unit {
  /// Of length, time, mass, temperature and charge.
  using Powers = std::array<int, 5>;

  long double in_si = 1;
  Powers powers{};
};

/// Reads a unit such as "kJ/mol/nm^2", "kcal/(mol Å²)" or "ps-1". Throws InputError.
Unit parse_unit(std::string_view text);

/// A number and the unit that follows it, which may be empty.
struct Reading {
  /// Wider than a double, so that "9 Å" and "0.9 nm" round to the same one.
  long double number;
  std::string unit;
};

/// Throws InputError unless `text` starts with a finite number.
Reading read_number(std::string_view text);

}  // namespace roil
