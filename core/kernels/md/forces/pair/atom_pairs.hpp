#pragma once

#include <vector>

#include "roil/device/loops/random.hpp"
#include "roil/md/forces/pair/coulomb.hpp"
#include "roil/md/neighbors/pair_list.hpp"
#include "roil/md/state/cubic.hpp"
#include "roil/md/state/force_task.hpp"

namespace roil::md {

/// A Lennard-Jones potential with its own cutoff.
template <class Real>
struct alignas(4 * sizeof(Real)) CutLennardJones {
  LjCoefficients<Real> coefficients;
  Real cutoff_squared, shift;
};

/// One term between two types: the Lennard-Jones potential, or a table if `first_cubic` is one.
template <class Real>
struct PairEntry {
  CutLennardJones<Real> lennard_jones;
  int first_cubic;
  Real per_length;
};

/// The drag and the noise of dissipative particle dynamics (Groot and Warren, J. Chem. Phys. 107,
/// 4423). With no friction there is neither.
struct PairBath {
  double friction = 0, cutoff = 0, timestep = 0;
  Ramp thermal_energy;
  Random random{};
};

/// Pair forces from lists by atom, which serve any potential.
template <class Real>
class AtomPairs {
 public:
  struct Options {
    /// Zero without charges.
    double coulomb_cutoff;
    ExactEwald<Real> coulomb;
    /// Lennard-Jones and Coulomb forces stop growing inside this distance.
    double core;
    Ramp scale;
    PairBath bath;
  };

  AtomPairs(Stream& stream, int type_count, const std::vector<PairTerm>& terms,
            const Options& options);

  void add_forces(Stream& stream, const ForceTask<Real>& task, NeighborListView lists) const;

 private:
  int type_count_;
  Options options_;
  /// By pair of types. It is empty unless Lennard-Jones potentials are all that there is.
  Buffer<CutLennardJones<Real>> plain_;
  /// The entries of each pair of types, and where they start.
  Buffer<int> starts_;
  Buffer<PairEntry<Real>> entries_;
  Buffer<Cubic<Real>> cubics_;
};

/// The energy and force of a term at any distance inside its cutoff, before any shift.
CurvePoint evaluate_term(const PairTerm& term, double r);

}  // namespace roil::md
