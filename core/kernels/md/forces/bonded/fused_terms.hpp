#pragma once

// The kinds of bonded term that share one kernel, because the common force fields use them
// together. Any other kind in the registry gets a kernel of its own, so it needs no entry here and
// costs the shared kernel no registers.

#include <type_traits>

#include "roil/md/forces/bonded/cmap.hpp"
#include "roil/md/forces/bonded/excluded_pair.hpp"
#include "roil/md/forces/bonded/kernel_term.hpp"
#include "roil/model/molecules/bonded/registry.hpp"

namespace roil::md {

/// The sum of the periodic torsions on the same four atoms, which then share one dihedral angle.
template <class Real>
struct FourierSeries {
  int begin, end;  ///< A range of `BondedContext::torsion_cosines`.

  ROIL_INLINE EnergyAndSlope<Real> operator()(Real phi, const BondedContext<Real>& context) const {
    EnergyAndSlope<Real> sum{};
    for (int index = begin; index < end; ++index) {
      const PeriodicTorsion::Potential<Real> cosine = context.torsion_cosines[index];
      const EnergyAndSlope<Real> part = cosine(phi, context);
      sum.energy += part.energy;
      sum.slope += part.slope;
    }
    return sum;
  }
};

template <class Real>
using FourierTorsion = KernelTerm<Real, PeriodicTorsion, FourierSeries<Real>>;

/// A harmonic bond with `is_direct` set, for which the kernel takes no nearest image.
template <class Real>
struct DirectBond : KernelTerm<Real, HarmonicBond> {};

/// The costliest kinds come first, so that their warps don't finish last.
template <class Real>
using FusedTerms = TermLists<CmapTerm<Real>,                                                   //
                             WithExclusion<Real, FourierTorsion<Real>>,                        //
                             WithExclusion<Real, KernelTerm<Real, RyckaertBellemansTorsion>>,  //
                             KernelTerm<Real, HarmonicImproper>,                               //
                             WithExclusion<Real, KernelTerm<Real, HarmonicAngle>>,             //
                             KernelTerm<Real, CosineAngle>,                                    //
                             ExcludedPair<Real>,                                               //
                             KernelTerm<Real, FeneBond>,                                       //
                             KernelTerm<Real, HarmonicBond>,                                   //
                             KernelTerm<Real, UreyBradley>,                                    //
                             DirectBond<Real>>;

/// Whether the shared kernel computes the model's `Term`.
template <class Term, class Fused = FusedTerms<float>>
struct IsFused;

template <class Term, class... Fused>
struct IsFused<Term, TermLists<Fused...>>
    : std::disjunction<std::is_same<Term, typename Fused::Source>...> {};

}  // namespace roil::md
