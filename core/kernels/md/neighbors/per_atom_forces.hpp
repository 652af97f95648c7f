#pragma once

#include "roil/md/neighbors/pair_list.hpp"
#include "roil/md/state/force_task.hpp"

namespace roil::md {

/// What one thread finds for its atom. A pair's energy and virial count half for each of its atoms.
template <class Real>
struct AtomSums {
  Vec3<Real> force;
  Real lj, coulomb, manybody;
  Symmetric<Real> virial;

  /// For a central force, with `d` from the partner to the atom.
  ROIL_INLINE void add_pair(Vec3<Real> d, Real force_over_r) {
    force += d * force_over_r;
    virial.add_outer(d, d * (force_over_r / 2));
  }
};

/// Calls `meet(slot, d, charge)` for each partner of an atom, with `d` from the partner to it.
template <class Real, class Meet>
ROIL_INLINE void for_each_partner(const AtomsView<Real>& atoms, const AtomListsView& lists,
                                  int slot, Vec3<Real> r, Meet meet) {
  constexpr int batch = AtomListsView::batch;
  const int count = lists.counts[slot], centre = atoms.images.centre();
  AtomListsView::Batch next = lists.batch_of(slot, 0);
  for (int first = 0; first < count; first += batch) {
    const AtomListsView::Batch current = next;
    if (first + batch < count) next = lists.batch_of(slot, first + batch);
    // Entries past the end are stale but harmless, so all loads can be in flight together.
    Particle<Real> partners[batch];
    ROIL_UNROLL
    for (int k = 0; k < batch; ++k)
      partners[k] = atoms.particle[atoms.images.slot(current.partners[k])];
    ROIL_UNROLL
    for (int k = 0; k < batch; ++k) {
      if (first + k >= count) break;
      // Few partners are images, and the loads are what this loop waits for.
      if (const int image = atoms.images.image(current.partners[k]); image != centre) {
        partners[k].r += typename Images<Real>::Shift(atoms.images.shifts[image]).r;
      }
      meet(atoms.images.slot(current.partners[k]), r - partners[k].r, partners[k].charge);
    }
  }
}

/// Books the AtomSums that `body(task, slot, particle)` returns.
template <class Real, class Body>
struct ForAtom {
  ForceTask<Real> task;
  Body body;

  template <bool Summing>
  ROIL_INLINE void apply(int slot, PotentialSums& sums) const {
    const Particle<Real> particle = task.atoms.particle[slot];
    if (particle.r.x == far_away) return;
    const AtomSums<Real> own = body(task, slot, particle);
    if (own.force != Vec3<Real>{}) task.atoms.force.own().add(slot, own.force);
    sums.energy[term::lj] += own.lj;
    sums.energy[term::coulomb] += own.coulomb;
    sums.energy[term::manybody] += own.manybody;
    sums.virial += own.virial;
    if (Summing && task.shares) {
      Share share{own.lj + own.coulomb + own.manybody};
      share.virial += own.virial;
      task.shares[slot].add(share, 1);
    }
  }
};

template <class Real, class Body>
void for_each_atom(Stream& stream, const char* name, const ForceTask<Real>& task,
                   const Body& body) {
  for_each_tallying(stream, name, task.atoms.slots, task, pair_branch,
                    ForAtom<Real, Body>{task, body});
}

}  // namespace roil::md
