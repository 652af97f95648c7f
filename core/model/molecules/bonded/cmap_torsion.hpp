#pragma once

#include <array>
#include <string_view>
#include <vector>

namespace roil {

/// The energies of a correction map: energy[i * size + j] is that at phi = -pi + 2 pi i / size and
/// psi = -pi + 2 pi j / size.
struct CmapGrid {
  int size = 0;
  std::vector<double> energy;
};

/// The backbone correction of MacKerell, Feig and Brooks, J. Comput. Chem. 25, 1400 (2004), which
/// depends on phi of the first four atoms and psi of the last four. It is tabulated, so it has no
/// `potential()`; md/forces/bonded/cmap.hpp interpolates the grid.
struct CmapTorsion {
  static constexpr std::string_view energy_term = "cmap";

  std::array<int, 5> atoms;
  int grid;  ///< Index into `Topology::cmap_grids`.
};

}  // namespace roil
