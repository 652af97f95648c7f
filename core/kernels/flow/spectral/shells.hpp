#pragma once

#include <algorithm>

#include "roil/flow/spectral/operands.hpp"

namespace roil::spectral {

/// Around whole multiples of the lowest wavenumber of the longest side.
struct Shells {
  explicit Shells(const Modes& modes) : width(modes.unit.x) {
    for (int axis = 1; axis < 3; ++axis) {
      if (modes.cells[axis] > 1) width = std::min(width, modes.unit[axis]);
    }
    count = of(modes.wave(modes.reach)) + 1;
  }

  ROIL_INLINE int of(Vec3d wave) const { return static_cast<int>(std::round(norm(wave) / width)); }

  double width;
  int count = 0;

  /// Per wavenumber, and the energy that passes each shell's outer edge towards smaller eddies.
  struct Row {
    double wavenumber, energy, flux;
  };
};

struct ShellSums {
  double squares, transfer;
};

/// A thread sums one shell over some of the numbers along the columns, so each run rounds alike.
template <class Real>
struct SumShell {
  static constexpr int parts = 128;

  Shells shells;
  Fields<Real> state;
  Transformed<Real> products;
  ShellSums* sums;

  ROIL_HD void operator()(int task) const {
    const HeldModes& held = products.held;
    const int shell = task % shells.count, stretch = held.flat ? held.columns : held.pitch;
    ShellSums own{};
    for (int k = task / shells.count - held.reach(); k <= held.reach(); k += parts) {
      for (int column = 0; column < held.columns; column += stretch) {
        Vec3<int> n = held.numbers(column, k);
        const int first = n.x, end = first + stretch;
        const double rest = norm_squared(held.modes.wave({0, n.y, n.z}));
        const double inner = std::fmax(shell - 0.5, 0) * shells.width;
        n.x = static_cast<int>(std::sqrt(std::fmax(inner * inner - rest, 0)) / held.modes.unit.x);
        for (n.x = n.x > first ? n.x - 1 : first; n.x < end; ++n.x) {
          const int found = shells.of(held.modes.wave(n));
          if (found > shell) break;
          for (int axis = 0; axis <= held.axis() && found == shell; ++axis) {
            const Complex<Real> mode = state(axis, held.index(n));
            own.squares += held.modes.weight(n) * overlap(mode, mode);
            own.transfer += held.modes.weight(n) * overlap(mode, products(axis, n));
          }
        }
      }
    }
    sums[task] = own;
  }
};

}  // namespace roil::spectral
