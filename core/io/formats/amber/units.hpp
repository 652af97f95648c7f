#pragma once

// Amber's units in the model's: ps, e and kJ/mol.

namespace roil::amber {

inline constexpr double kcal = 4.184;
/// Amber folds the square root of its Coulomb constant into each charge.
inline constexpr double charge_unit = 1 / 18.2223;
/// A CHAMBER file does the same with CHARMM's constant, 332.0716.
inline constexpr double charmm_charge_unit = 1 / 18.222831832621406;
/// A picosecond holds this many of the time units in which Amber's text files give velocities.
inline constexpr double time_units_per_ps = 20.455;

}  // namespace roil::amber
