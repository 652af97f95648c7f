#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "roil/model/molecules/frame.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil {

enum class Lattice { sc, bcc, fcc, hcp, diamond };

int atoms_per_cell(Lattice lattice);

/// The lattice constant that gives `number_density` atoms per volume.
double lattice_constant(Lattice lattice, double number_density,
                        double c_over_a = std::sqrt(8.0 / 3));

/// A periodic crystal in its usual orientation, with an atom at the origin.
Frame make_lattice(Lattice lattice, std::array<int, 3> cells, double constant);

/// `count` unbonded copies of `atom`, of one type, in one residue that has the atom's name.
Topology monatomic_topology(std::size_t count, const Atom& atom, LennardJones lennard_jones);

/// A block of crystal. The cell of hcp has four atoms, and edges a, sqrt(3) a and c.
struct Crystal {
  Lattice lattice;
  /// How often the crystal's shortest period along x, y and z is repeated.
  std::array<int, 3> cells;
  double constant;
  double c_over_a = std::sqrt(8.0 / 3);  ///< For hcp.
  /// The crystal's directions along x, y and z, in edges of its cell: perpendicular, right-handed.
  std::array<std::array<int, 3>, 3> orientation{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
};

/// The atoms in one period of the oriented crystal. Both throw InputError for a bad orientation.
int atoms_per_period(const Crystal& crystal);
Frame make_lattice(const Crystal& crystal);

/// A type for each of `count` sites, at random. Each type has its share of the sum of `fractions`,
/// to within one atom. The same seed gives the same alloy on any machine.
std::vector<int> random_alloy(std::size_t count, const std::vector<double>& fractions,
                              std::uint64_t seed);

/// Unbonded atoms, each a copy of `kinds[type]`, in one residue, with a Lennard-Jones table of
/// zeros. The kinds' names become the types'.
Topology atomic_topology(const std::vector<Atom>& kinds, const std::vector<int>& types);

}  // namespace roil
