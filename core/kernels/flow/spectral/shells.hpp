#pragma once

// The energy spectrum and the energy flux, by spherical shells of wavenumbers.

#include <algorithm>

#include "roil/flow/spectral/transforms/operands.hpp"

namespace roil::spectral {

/// Shell k is centred on k times `width`, which is the lowest wavenumber of the box's longest side.
struct Shells {
  explicit Shells(const Modes& modes) : width(modes.fundamental.x) {
    for (int axis = 1; axis < 3; ++axis) {
      if (modes.cells[axis] > 1) width = std::min(width, modes.fundamental[axis]);
    }
    count = of(modes.wavevector(modes.cutoff)) + 1;
  }

  ROIL_INLINE int of(Vec3d wave) const { return static_cast<int>(std::round(norm(wave) / width)); }

  double width;
  int count = 0;

  /// The energy per unit wavenumber, and the flux through the shell's outer edge towards smaller
  /// eddies.
  struct Row {
    double wavenumber, energy, flux;
  };
};

/// Σ |u|², and Σ Re(u* · N) for the nonlinear term N.
struct ShellSums {
  double squares, transfer;
};

/// A thread sums one shell over every `parts`-th mode along the columns. No atomics are needed, so
/// every run rounds alike.
template <class Real>
struct SumShell {
  static constexpr int parts = 128;

  Shells shells;
  ModeFields<Real> state;
  TransformedModes<Real> products;
  ShellSums* sums;

  ROIL_HD void operator()(int task) const {
    const LocalModes& local = products.local;
    const int shell = task % shells.count, row_length = local.flat ? local.columns : local.pitch;
    ShellSums partial{};
    for (int k = task / shells.count - local.cutoff(); k <= local.cutoff(); k += parts) {
      for (int column = 0; column < local.columns; column += row_length) {
        Vec3<int> n = local.numbers(column, k);
        const int first = n.x, end = first + row_length;
        const double transverse_squared = norm_squared(local.modes.wavevector({0, n.y, n.z}));
        const double inner = std::fmax(shell - 0.5, 0) * shells.width;
        n.x = static_cast<int>(std::sqrt(std::fmax(inner * inner - transverse_squared, 0)) /
                               local.modes.fundamental.x);
        for (n.x = n.x > first ? n.x - 1 : first; n.x < end; ++n.x) {
          const int found = shells.of(local.modes.wavevector(n));
          if (found > shell) break;
          for (int axis = 0; axis <= local.axis() && found == shell; ++axis) {
            const Complex<Real> mode = state(axis, local.index(n));
            partial.squares += local.modes.multiplicity(n) * inner_product(mode, mode);
            partial.transfer +=
                local.modes.multiplicity(n) * inner_product(mode, products(axis, n));
          }
        }
      }
    }
    sums[task] = partial;
  }
};

}  // namespace roil::spectral
