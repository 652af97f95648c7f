#pragma once

#include "roil/md/forces/pair/short_range.hpp"
#include "roil/md/neighbors/pair_list.hpp"
#include "roil/md/state/force_task.hpp"
#include "roil/md/state/species.hpp"

namespace roil::md {

/// The energies and the virial of one part of a row.
template <class Real>
struct PairSums {
  Real lj, coulomb;
  Symmetric<Real> virial;
};

/// What a traversal of the pair list works on.
template <class Real>
struct PairTask {
  AtomsView<Real> atoms;
  PairListView list;

  const LjCoefficients<Real>* lj_table;
  int type_count;
  /// Each row is shared by this many warps, so that a small system fills the card.
  int parts;
  /// One for each part of each row. Written unless nothing is tallied.
  PairSums<Real>* sums;
};

template <class Real>
void traverse_on_cpu(const PairTask<Real>& task, const AnyShortRange<Real>& potential, Tally tally);
template <class Real>
void traverse_on_gpu(void* stream, const PairTask<Real>& task, const AnyShortRange<Real>& potential,
                     Tally tally);

/// Calls `traverse(potential, tally)` with the potential's own type, and the tally as a constant.
template <class Potentials, class Traverse>
void specialise(const Potentials& potentials, Tally tally, Traverse traverse) {
  std::visit(
      [&](const auto& potential) {
        using std::integral_constant;
        switch (tally) {
          case Tally::nothing:
            return traverse(potential, integral_constant<Tally, Tally::nothing>{});
          case Tally::virial:
            return traverse(potential, integral_constant<Tally, Tally::virial>{});
          case Tally::everything:
            return traverse(potential, integral_constant<Tally, Tally::everything>{});
        }
      },
      potentials);
}

/// Lennard-Jones and short-range Coulomb forces between the pairs that clusters list.
template <class Real>
class PairForce {
 public:
  /// `splitting` is zero without a mesh, and `core` is zero without a soft core.
  PairForce(Stream& stream, const Species& species, const ForceSettings& settings, double splitting,
            double core, int clusters);

  void add_forces(Stream& stream, const ForceTask<Real>& task, PairListView list);

 private:
  AnyShortRange<Real> potential_;
  int type_count_, parts_;
  Buffer<LjCoefficients<Real>> lj_table_;
  Buffer<PairSums<Real>> sums_;
};

}  // namespace roil::md
