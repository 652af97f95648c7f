#pragma once

// Physical quantities, and their conversion between a deck's units and those that solvers compute
// in.

#include <string>
#include <string_view>

namespace roil {

/// The physical dimension of a value.
enum class Quantity {
  number,  ///< Dimensionless.
  length,
  time,
  mass,
  temperature,
  charge,
  energy,
  force,
  stiffness,  ///< A spring constant: energy per length squared.
  pressure,
  compressibility,  ///< One over a pressure.
  rate,             ///< One over a time.
  volume,
  density,  ///< Mass per volume.
  number_density,
  velocity,
  viscosity,  ///< Kinematic viscosity: length squared per time.
};

/// The name of a quantity in messages, such as "length" or "number density".
std::string_view quantity_name(Quantity quantity);

/// A deck's `units`: `molecular` (those of GROMACS), `metal` or `real` (those of LAMMPS), `si`,
/// `lj` or `none`. It decides the units in which results are written.
///
/// Solvers compute in the model's units. These are nm, ps, amu, K and e, and hence kJ/mol, under
/// `molecular`, `metal` and `real`, and SI units under `si`. Under `lj` and `none`, values have no
/// units.
class UnitSystem {
 public:
  /// Throws InputError for an unknown name.
  explicit UnitSystem(std::string_view name);

  std::string_view name() const;
  /// Whether values have no units, as under `lj` and `none`.
  bool is_reduced() const;

  /// Converts text such as "0.9 nm" to the model's units. Throws InputError if the unit is missing,
  /// unknown or of another dimension.
  double parse(std::string_view text, Quantity quantity) const;

  /// Whether the unit in `text` has the dimension of `quantity`. Throws InputError for an unknown
  /// unit.
  bool measures(std::string_view text, Quantity quantity) const;

  /// The unit in which results are written, such as "kJ/mol". It is empty for a value without a
  /// unit.
  std::string_view unit(Quantity quantity) const;

  /// The factor that converts a value from the model's units to `unit(quantity)`.
  double scale(Quantity quantity) const;

  /// Formats a value in the model's units for a message, such as "0.9 nm".
  std::string show(double value, Quantity quantity, int digits = 6) const;

 private:
  struct Definition;
  const Definition* definition_;
};

}  // namespace roil
