#pragma once

#include <memory>
#include <optional>

#include "roil/md/constraints/virtual_sites.hpp"
#include "roil/md/forces/bonded/bonded_force.hpp"
#include "roil/md/forces/manybody/manybody_force.hpp"
#include "roil/md/forces/pair/atom_pairs.hpp"
#include "roil/md/forces/pair/cluster_pairs.hpp"
#include "roil/md/forces/pme/pme.hpp"
#include "roil/md/forces/restraints/restraints.hpp"
#include "roil/md/stepping/layout.hpp"

namespace roil::md {

/// All forces, on three branches that run side by side. The mesh is a chain of short kernels that
/// sets the step's latency, so it stays on the main stream, which has priority.
template <class Real>
class ForceField {
 public:
  /// Forces stop growing inside the distance `core`.
  ForceField(Stream& stream, const System& system, const Layout& layout, const Anchors& anchors,
             double core);

  void add_forces(const ForceTask<Real>& task, PairList<Real>& list, bool prune);
  /// Follows each move of the atoms.
  void place_sites(const ForceTask<Real>& task) { sites_.place(stream_, task); }

  /// The part of the Coulomb energy that no kernel adds.
  double constant_energy() const { return listed_.constant_energy(); }
  std::vector<double> restraint_values() { return restraints_.values(stream_); }

 private:
  struct SideStream {
    explicit SideStream(Device& device) : stream(device), done(device) {}

    Stream stream;
    Event done;
  };

  Stream& stream_;
  SideStream pair_side_, listed_side_;
  Event fork_;
  std::optional<PairForce<Real>> cluster_pairs_;
  std::optional<AtomPairs<Real>> atom_pairs_;
  std::unique_ptr<ManybodyForce<Real>> manybody_;
  std::optional<Pme<Real>> mesh_;
  BondedForce<Real> listed_;
  Restraints<Real> restraints_;
  VirtualSites<Real> sites_;
};

}  // namespace roil::md
