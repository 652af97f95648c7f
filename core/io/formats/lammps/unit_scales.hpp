#pragma once

// LAMMPS's `units` in the model's.

#include "roil/model/units.hpp"

namespace roil::lammps {

/// The factors that take a file's values to the model's units.
struct UnitScales {
  explicit UnitScales(const UnitSystem& units)
      : length(1 / units.scale(Quantity::length)),
        energy(1 / units.scale(Quantity::energy)),
        velocity(1 / units.scale(Quantity::velocity)) {}

  double length, energy, velocity;
};

}  // namespace roil::lammps
