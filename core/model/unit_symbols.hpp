#pragma once

// Parses numbers with units, as users write them in decks.

#include <array>
#include <string>
#include <string_view>

namespace roil {

/// A product of powers of base units. A mole is a plain number, so kJ/mol is an energy.
struct Unit {
  /// The exponents of length, time, mass, temperature and charge.
  using Powers = std::array<int, 5>;

  long double in_si = 1;  ///< The size of the unit in SI base units.
  Powers powers{};
};

/// Reads a unit such as "kJ/mol/nm^2", "kcal/(mol Å²)" or "ps-1". Throws InputError.
Unit parse_unit(std::string_view text);

/// A number and the unit that follows it, which may be empty.
struct NumberWithUnit {
  /// Extended precision makes "9 Å" and "0.9 nm" round to the same double.
  long double number;
  std::string unit;
};

/// Splits text such as "0.9 nm". Throws InputError unless it starts with a finite number.
NumberWithUnit split_number_and_unit(std::string_view text);

}  // namespace roil
