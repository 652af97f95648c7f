#pragma once

// Lennard-Jones and short-range Coulomb forces from the list by cluster, whose row holds the
// neighbours of a cluster of eight atoms. This is the hot path for biomolecules, so the traversal
// is written once for each back end.

#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "roil/md/forces/force.hpp"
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
  const ExtraCoefficients<Real>* extra_table;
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

template <class Real>
class ClusterPairs final : public Force {
 public:
  /// `list` outlives the force. `splitting` is zero without PME, and `core` without a soft core.
  ClusterPairs(Stream& stream, const PairList<Real>& list, const Species& species,
               const ForceSettings& settings, double splitting, double core);

  std::vector<std::string> energy_terms() const override {
    return term::names_of({term::lj, term::coulomb});
  }
  void add_forces(const ForceStep& step) override;

 private:
  const PairList<Real>& list_;
  AnyShortRange<Real> potential_;
  int type_count_, parts_;
  Buffer<LjCoefficients<Real>> lj_table_;
  Buffer<ExtraCoefficients<Real>> extra_table_;
  Buffer<PairSums<Real>> sums_;
};

}  // namespace roil::md
