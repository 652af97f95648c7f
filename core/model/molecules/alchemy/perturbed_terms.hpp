#pragma once

// The kinds of bonded term that may change between the states A and B. As in GROMACS, their
// parameters follow lambda linearly. Those are the fields of the kind's `Potential`, in their
// order.

#include <algorithm>
#include <cstring>
#include <string_view>
#include <type_traits>

#include "roil/model/molecules/alchemy/lambdas.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil {

template <class... Terms>
struct TermKinds {
  template <class Term>
  static constexpr bool has = (std::is_same_v<Term, Terms> || ...);

  /// The value of `PerturbedTerm::kind`.
  template <class Term>
  static constexpr int index_of() {
    int index = 0;
    static_cast<void>(((!std::is_same_v<Term, Terms> && ++index > 0) && ...));
    return index;
  }

  /// Calls `visit(std::type_identity<Term>())` for the kind with this index.
  template <class Visit>
  static constexpr void visit(int kind, const Visit& visit) {
    ((kind == index_of<Terms>() ? visit(std::type_identity<Terms>()) : void()), ...);
  }
};

using PerturbableTerms = TermKinds<HarmonicBond, GromosBond, MorseBond, FlatBottomedBond,
                                   UreyBradley, HarmonicAngle, CosineHarmonicAngle, PeriodicTorsion,
                                   RyckaertBellemansTorsion, HarmonicImproper, DihedralRestraint>;

template <class Term>
constexpr bool is_kind(const PerturbedTerm& term) {
  return term.kind == PerturbableTerms::index_of<Term>();
}

/// The column of the log that the term's energy counts in.
inline std::string_view energy_term_of(const PerturbedTerm& term) {
  std::string_view name;
  PerturbableTerms::visit(term.kind, [&](auto kind) { name = decltype(kind)::type::energy_term; });
  return term.is_restraint ? "restraint" : name;
}

/// An improper's flag is no parameter, and is false in a term that changes.
template <class Term>
inline constexpr int term_parameter_count =
    std::is_same_v<Term, HarmonicImproper>
        ? 2
        : static_cast<int>(sizeof(Term().template potential<double>()) / sizeof(double));

/// The term that goes from `a` to `b`, which have the same atoms.
template <class Term>
PerturbedTerm perturbed_term(const Term& a, const Term& b) {
  PerturbedTerm term{.kind = PerturbableTerms::index_of<Term>(),
                     .is_restraint = Term::energy_term == "restraint"};
  term.atoms.fill(a.atoms.back());
  std::ranges::copy(a.atoms, term.atoms.begin());
  for (const int state : {0, 1}) {
    const auto potential = (state == 0 ? a : b).template potential<double>();
    std::memcpy(term.parameters[state].data(), &potential,
                term_parameter_count<Term> * sizeof(double));
  }
  return term;
}

/// The formula of a term of the kind `Term`, at `lambda`.
template <class Real, class Term>
constexpr auto potential_at(const PerturbedTerm& term, double lambda) {
  Real values[term_parameter_count<Term>];
  for (int k = 0; k < term_parameter_count<Term>; ++k)
    values[k] = Real(between_states(term.parameters[0][k], term.parameters[1][k], lambda));
  decltype(std::declval<Term>().template potential<Real>()) potential{};
  __builtin_memcpy(&potential, values, sizeof values);
  return potential;
}

}  // namespace roil
