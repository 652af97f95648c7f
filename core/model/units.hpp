#pragma once

#include <string>
#include <string_view>

namespace roil {

/// What a value measures.
enum class Quantity {
  number,
  length,
  time,
  mass,
  temperature,
  charge,
  energy,
  force,
  stiffness,
  pressure,
  compressibility,
  rate,
  volume,
  density,
  number_density,
  velocity,
  viscosity,
};

/// Such as "length" or "number density".
std::string_view quantity_name(Quantity quantity);

/// The units in which a deck is read and results are written. The model's own units are nm, ps,
/// amu, K and e under molecular, metal and real, and SI under si. Under lj and none, nothing has a
/// unit.
class UnitSystem {
 public:
  /// Throws InputError for any name but those six.
  explicit UnitSystem(std::string_view name);

  std::string_view name() const;
  bool is_reduced() const;

  /// The value of text such as "0.9 nm", in the model's units. Throws InputError.
  double parse(std::string_view text, Quantity quantity) const;

  /// Whether the unit in `text` suits `quantity`. Throws InputError for an unknown one.
  bool measures(std::string_view text, Quantity quantity) const;

  /// The unit of results, such as "kJ/mol". Empty where there is none.
  std::string_view unit(Quantity quantity) const;

  /// A value in the model's units, times this, is in `unit(quantity)`.
  double scale(Quantity quantity) const;

  /// A value in the model's units as a message gives it, such as "0.9 nm".
  std::string show(double value, Quantity quantity, int digits = 6) const;

 private:
  struct Definition;
  const Definition* definition_;
};

}  // namespace roil
