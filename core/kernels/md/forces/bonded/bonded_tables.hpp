#pragma once

#include <tuple>
#include <vector>

#include "roil/md/forces/bonded/kernel_term.hpp"
#include "roil/md/system/system.hpp"

namespace roil::md {

/// `Holder` of each kind of term. The costliest come first, so that they don't finish last.
template <class Real, template <class...> class Holder>
using AllTerms = Holder<MappedTwists<Real>, PeriodicTwist<Real>, PolynomialTwist<Real>,
                        Twist<Real, HarmonicShape<Real>>, HarmonicHinge<Real>, Hinge<Real, true>,
                        ExcludedPair<Real>, FeneSpring<Real>, Spring<Real, term::bond>,
                        Spring<Real, term::urey_bradley>, DirectSpring<Real>>;

template <class... Terms>
using TermVectors = std::tuple<std::vector<Terms>...>;

/// A topology's listed terms in the kernels' form, on the host.
template <class Real>
struct TermTables {
  /// `splitting` is zero without a mesh. 1-4 forces stop growing inside the distance `core`.
  /// With such a core, no FENE bond breaks.
  TermTables(const System& system, double splitting, double core);

  AllTerms<Real, TermVectors> terms;
  std::vector<Patch<Real>> patches;
  std::vector<Wave<Real>> waves;
  /// All but its pointers.
  TermContext<Real> context;
  /// The Coulomb energy that no kernel adds: that of single atoms in a reaction field, and that of
  /// excluded pairs at a fixed distance, whose forces the constraints would only undo.
  double constant_energy = 0;
};

}  // namespace roil::md
