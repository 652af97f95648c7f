#pragma once

// The parameters of manybody potentials. All are indexed by the topology's atom types, and n is the
// number of types.

#include <variant>
#include <vector>

namespace roil {

/// A function's values at 0, `spacing`, 2 `spacing` and so on. There are at least five.
struct UniformTable {
  double spacing = 0;
  std::vector<double> values;
};

/// The embedded-atom method (Daw and Baskes, Phys. Rev. B 29, 6443 (1984)): E = sum_i F(rho_i) +
/// sum_{i<j} phi(r_ij). All embedding tables share one grid, and all tables over distance another.
struct Eam {
  double cutoff = 0;
  /// Above this density, the embedding energy is extrapolated linearly.
  double max_density = 0;
  /// [type]: the embedding energy F(rho).
  std::vector<UniformTable> embedding;
  /// [source * n + receiver]: the electron density that an atom contributes at a neighbour.
  std::vector<UniformTable> density;
  /// [a * n + b], symmetric: r phi(r).
  std::vector<UniformTable> pair_times_distance;
};

/// Tersoff's bond-order potential (Phys. Rev. B 37, 6991 (1988)), with the parameter names of
/// LAMMPS's manual. Entry [(i * n + j) * n + k] is for the effect of atom k on the bond from i to
/// j. Two-body terms use the entry with k = j.
struct Tersoff {
  struct Entry {
    double m, gamma, lambda3, c, d, cos_theta0, n, beta, lambda2, b, r, width, lambda1, a;
  };
  std::vector<Entry> entries;
};

/// The potential of Stillinger and Weber (Phys. Rev. B 31, 5262 (1985)). Entry [(i * n + j) * n +
/// k] is for the angle j-i-k. Two-body terms use the entry with k = j.
struct StillingerWeber {
  struct Entry {
    double epsilon, sigma, a, lambda, gamma, cos_theta0, big_a, big_b, p, q;
  };
  std::vector<Entry> entries;
};

using Manybody = std::variant<Eam, Tersoff, StillingerWeber>;

}  // namespace roil
