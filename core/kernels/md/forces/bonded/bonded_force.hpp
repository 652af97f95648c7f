#pragma once

#include <tuple>

#include "roil/md/forces/bonded/bonded_tables.hpp"
#include "roil/md/state/force_task.hpp"

namespace roil::md {

template <class... Terms>
using TermBuffers = std::tuple<Buffer<Terms>...>;

/// All terms that name their atoms, in one kernel.
template <class Real>
class ListedForces {
 public:
  ListedForces(Stream& stream, const TermTables<Real>& tables);

  /// Roughly.
  static std::size_t bytes(const Topology& topology) {
    return (topology.bonds.size() + topology.fene_bonds.size()) * sizeof(ExcludedPair<Real>) +
           topology.angles.size() * sizeof(HarmonicHinge<Real>) +
           topology.scaled_pairs.size() * sizeof(PeriodicTwist<Real>);
  }

  /// A FENE bond past its limit halts the clock.
  void add_forces(Stream& stream, const ForceTask<Real>& task) const;
  double constant_energy() const { return constant_energy_; }

 private:
  AllTerms<Real, TermBuffers> terms_;
  Buffer<Patch<Real>> patches_;
  Buffer<Wave<Real>> waves_;
  TermContext<Real> context_;
  double constant_energy_;
};

}  // namespace roil::md
