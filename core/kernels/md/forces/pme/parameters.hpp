#pragma once

// Chooses PME's splitting, grid and spline order from the force error that the user allows.

#include <array>
#include <vector>

#include "roil/model/molecules/frame.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil::md {

/// The spline orders that have kernels.
constexpr std::array<int, 4> pme_orders = {4, 5, 6, 8};

struct PmeParameters {
  double splitting;  ///< Beta in erfc(beta r) / r.
  std::array<int, 3> grid;
  int order;
  /// Whether the mesh sums the attraction of Lennard-Jones terms, and not Coulomb's law.
  bool is_dispersion = false;
  /// The mesh's height over the box's. It exceeds one for a slab whose z is not periodic.
  double padding = 1;
};

/// What the errors of the Ewald sums scale with.
class ChargeStatistics {
 public:
  /// Excluded pairs stand for the neighbours in a molecule, at their distances in `frame`.
  ChargeStatistics(const std::vector<double>& charges, const std::vector<AtomPair>& exclusions,
                   const Frame& frame);

  /// The power of the charge density at a wave number, over that of unconnected charges, for
  /// molecules in random places and orientations. Neutral molecules have little at long waves.
  double form_factor(double wave_number) const;

  double atoms, mean_square = 0, mean_fourth = 0;

 private:
  /// A histogram over the excluded pairs' distances, weighted by their products of charges.
  double bin_width_ = 0;
  std::array<double, 64> products_{};
};

/// The cheapest parameters whose RMS force error stays under `force_error`, at the given number
/// density. The estimate takes molecules to be uncorrelated, so a liquid's error is smaller.
PmeParameters choose_pme_parameters(const ChargeStatistics& charges, const Box& box, double density,
                                    double cutoff, double force_error);

/// Likewise for Lennard-Jones PME, whose splitting is given.
PmeParameters choose_dispersion_mesh(const ChargeStatistics& weights, const Box& box,
                                     double density, double splitting, double force_error);

}  // namespace roil::md
