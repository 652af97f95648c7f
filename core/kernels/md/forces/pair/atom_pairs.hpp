#pragma once

// Pair forces from a full neighbour list for each atom. They serve any potential: Lennard-Jones
// terms are computed, and all others are interpolated from tables.

#include <cstdint>
#include <string>
#include <vector>

#include "roil/md/forces/force.hpp"
#include "roil/md/forces/pair/coulomb.hpp"
#include "roil/md/neighbors/pair_list.hpp"
#include "roil/md/state/cubic.hpp"
#include "roil/md/state/force_task.hpp"
#include "roil/md/thermostats/dpd.hpp"

namespace roil::md {

/// A Lennard-Jones potential with its own cutoff.
template <class Real>
struct alignas(4 * sizeof(Real)) CutLennardJones {
  LjCoefficients<Real> coefficients;
  Real cutoff_squared, shift;
};

/// One term between two types. With a negative `first_cubic` it is the Lennard-Jones potential.
/// Otherwise it is the table that starts there, and only the cutoff and the shift are used.
template <class Real>
struct PairEntry {
  CutLennardJones<Real> lennard_jones;
  int first_cubic;
  Real per_length;
};

template <class Real>
class AtomPairs final : public Force {
 public:
  struct Options {
    /// Zero without charges.
    double coulomb_cutoff;
    ExactEwald<Real> coulomb;
    /// Lennard-Jones and Coulomb forces stop growing inside this distance.
    double core;
    /// A factor on the terms, but not on Coulomb's law.
    Ramp scale;
    /// The stage's DPD thermostat, if any, with its time step and its stream of random numbers.
    DpdThermostat dpd;
    double timestep;
    std::uint32_t noise_stream;
  };

  /// `list` outlives the force.
  AtomPairs(Stream& stream, const PairList<Real>& list, int type_count,
            const std::vector<PairTerm>& terms, const Options& options);

  std::vector<std::string> energy_terms() const override {
    return term::names_of({term::lj, term::coulomb});
  }
  void add_forces(const ForceStep& step) override;

 private:
  const PairList<Real>& list_;
  int type_count_;
  Options options_;
  /// By pair of types, for the faster kernel. It is empty unless each pair has at most one term,
  /// all are Lennard-Jones terms, and nothing else acts.
  Buffer<CutLennardJones<Real>> plain_;
  /// The entries of each pair of types, and where they start.
  Buffer<int> starts_;
  Buffer<PairEntry<Real>> entries_;
  Buffer<Cubic<Real>> cubics_;
};

/// The energy and force of a term at any distance inside its cutoff, before any shift.
CurvePoint evaluate_term(const PairTerm& term, double r);

}  // namespace roil::md
