#pragma once

// Builds crystals, like LAMMPS's `lattice` and `create_atoms`.

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "roil/model/molecules/frame.hpp"

namespace roil {

enum class Lattice { sc, bcc, fcc, hcp, diamond };

/// The atoms in the conventional unit cell.
int atoms_per_cell(Lattice lattice);

/// The lattice constant that gives `number_density` atoms per volume.
double lattice_constant(Lattice lattice, double number_density,
                        double c_over_a = std::sqrt(8.0 / 3));

/// A periodic block of crystal with an atom at the origin. The unit cell of hcp is orthogonal, with
/// four atoms and the edges a, sqrt(3) a and c.
struct Crystal {
  Lattice lattice;
  /// How often the crystal's shortest period along x, y and z is repeated.
  std::array<int, 3> cells;
  double constant;                       ///< The lattice constant a.
  double c_over_a = std::sqrt(8.0 / 3);  ///< For hcp.
  /// The lattice directions [uvw] that lie along x, y and z. They must be perpendicular and
  /// right-handed.
  std::array<std::array<int, 3>, 3> orientation{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
};

/// The atoms in one period of the oriented crystal. This and `make_lattice` throw InputError for a
/// bad orientation.
int atoms_per_period(const Crystal& crystal);
Frame make_lattice(const Crystal& crystal);

/// Assigns a random type to each of `count` sites. The types' numbers are proportional to
/// `fractions`, to within one atom. The same seed gives the same alloy on any machine.
std::vector<int> random_alloy(std::size_t count, const std::vector<double>& fractions,
                              std::uint64_t seed);

}  // namespace roil
