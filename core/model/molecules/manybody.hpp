#pragma once

#include <variant>
#include <vector>

namespace roil {

// All of these are indexed by the topology's atom types, of which there are n.

/// A function's values at 0, spacing, 2 spacing and so on: at least five.
struct EvenTable {
  double spacing = 0;
  std::vector<double> values;
};

/// The embedded-atom method. All embedding tables share one grid, and all others another.
struct Eam {
  double cutoff = 0;
  /// Past this density, the embedding energy goes on as a straight line.
  double max_density = 0;
  std::vector<EvenTable> embedding;
  /// [source * n + receiver]: the density that an atom gives at the place of another.
  std::vector<EvenTable> density;
  /// [a * n + b], symmetric: the pair energy times the distance.
  std::vector<EvenTable> pair_times_distance;
};

/// Entry [(i * n + j) * n + k] is for the bond from i to j, as a third atom k weakens it. Terms of
/// two atoms take the entry with k = j. The names are those of LAMMPS's manual.
struct Tersoff {
  struct Entry {
    double m, gamma, lambda3, c, d, cos_theta0, n, beta, lambda2, b, r, width, lambda1, a;
  };
  std::vector<Entry> entries;
};

/// Entry [(i * n + j) * n + k] is for the angle at i. Terms of two atoms take that with k = j.
struct StillingerWeber {
  struct Entry {
    double epsilon, sigma, a, lambda, gamma, cos_theta0, big_a, big_b, p, q;
  };
  std::vector<Entry> entries;
};

using Manybody = std::variant<Eam, Tersoff, StillingerWeber>;

}  // namespace roil
