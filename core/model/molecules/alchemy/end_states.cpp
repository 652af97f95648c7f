#include "roil/model/molecules/alchemy/end_states.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "roil/model/errors.hpp"
#include "roil/model/molecules/adjacency.hpp"
#include "roil/model/molecules/alchemy/perturbed_terms.hpp"
#include "roil/model/molecules/describe.hpp"

namespace roil {
namespace {

/// Counts terms by what they are in state A.
using StateAKey = std::tuple<int, std::array<int, 4>, PerturbedTerm::Parameters>;
using StateACounts = std::map<StateAKey, int>;

StateAKey state_a_key(const PerturbedTerm& term) {
  return {term.kind, term.atoms, term.parameters[0]};
}

/// Moves the `wanted` terms from `bonded` to the result, and counts them down.
BondedTerms take_state_a_terms(BondedTerms& bonded, StateACounts& wanted) {
  BondedTerms taken;
  if (wanted.empty()) return taken;
  bonded.for_each_list([&]<class Term>([[maybe_unused]] std::vector<Term>& terms) {
    if constexpr (PerturbableTerms::has<Term>) {
      std::vector<Term> kept;
      for (const Term& term : terms) {
        const auto found = wanted.find(state_a_key(perturbed_term(term, term)));
        const bool is_wanted = found != wanted.end() && found->second > 0;
        if (is_wanted) --found->second;
        (is_wanted ? taken.of<Term>() : kept).push_back(term);
      }
      terms = std::move(kept);
    }
  });
  return taken;
}

bool is_perturbed_bond(const PerturbedTerm& term) {
  return is_kind<HarmonicBond>(term) || is_kind<GromosBond>(term) || is_kind<MorseBond>(term);
}

bool is_chemical_bond(const PerturbedTerm& term, const Adjacency& bonded) {
  return is_perturbed_bond(term) && std::ranges::count(bonded[term.atoms[0]], term.atoms[1]) > 0;
}

/// For a bond or an angle.
bool changes_rest_value(const PerturbedTerm& term) {
  const int index = is_kind<MorseBond>(term) ? 0 : 1;
  return term.parameters[0][index] != term.parameters[1][index];
}

void take_perturbed_terms(Topology& topology, const std::vector<PerturbedTerm>& terms,
                          Alchemy& alchemy) {
  StateACounts missing;
  for (const PerturbedTerm& term : terms) ++missing[state_a_key(term)];
  take_state_a_terms(topology.bonded, missing);
  const Adjacency bonded(topology);
  for (const PerturbedTerm& term : terms) {
    // The topology has lost the bonds and angles that its constraints hold.
    const bool is_angle = is_kind<HarmonicAngle>(term) || is_kind<CosineHarmonicAngle>(term);
    const bool is_rigid =
        missing[state_a_key(term)] > 0 && (is_angle || is_chemical_bond(term, bonded));
    if (!is_rigid) {
      alchemy.terms.push_back(term);
    } else if (changes_rest_value(term)) {
      throw InputError(fmt::format("the angle at {} changes in state B, but constraints hold it",
                                   describe_atom(topology, term.atoms[1])));
    }
  }
}

/// The topology has summed its 1-4 pairs by their atoms, so each one's state A is subtracted.
void take_perturbed_pairs(Topology& topology, std::vector<PerturbedPair> pairs, Alchemy& alchemy) {
  std::map<AtomPair, ScaledPair*> by_atoms;
  for (ScaledPair& pair : topology.scaled_pairs)
    by_atoms[ordered(pair.atoms[0], pair.atoms[1])] = &pair;
  for (const PerturbedPair& pair : pairs) {
    ScaledPair& sum = *by_atoms.at(ordered(pair.atoms[0], pair.atoms[1]));
    sum.charge_product -= pair.charge_product[0];
    sum.lennard_jones.c6 -= pair.lennard_jones[0].c6;
    sum.lennard_jones.c12 -= pair.lennard_jones[0].c12;
  }
  alchemy.scaled_pairs = std::move(pairs);
}

}  // namespace

void use_larger_masses(Topology& topology) {
  for (const PerturbedAtom& in_b : topology.state_b.atoms) {
    double& mass = topology.atoms[in_b.atom].mass;
    if (mass > 0) mass = std::max(mass, in_b.mass);
  }
}

void constrain_both_states(Topology& topology, const std::function<void()>& constrain) {
  const Adjacency bonded(topology);
  StateACounts wanted;
  for (const PerturbedTerm& term : topology.state_b.terms) {
    if (is_perturbed_bond(term) && (changes_rest_value(term) || !is_chemical_bond(term, bonded)))
      ++wanted[state_a_key(term)];
  }
  const BondedTerms flexible = take_state_a_terms(topology.bonded, wanted);
  constrain();
  flexible.for_each_list([&](const auto& terms) {
    for (const auto& term : terms) topology.bonded.add(term);
  });
}

void take_end_states(Topology& topology, Alchemy& alchemy) {
  const StateB& state_b = topology.state_b;
  if (!state_b.obstacle.empty()) throw InputError(state_b.obstacle);
  for (const PerturbedAtom& in_b : state_b.atoms) {
    const Atom& in_a = topology.atoms[in_b.atom];
    alchemy.atoms.push_back({in_b.atom, {in_a.charge, in_b.charge}, {in_a.type, in_b.type}});
  }
  if (!state_b.scaled_pairs.empty()) take_perturbed_pairs(topology, state_b.scaled_pairs, alchemy);
  take_perturbed_terms(topology, state_b.terms, alchemy);
}

}  // namespace roil
