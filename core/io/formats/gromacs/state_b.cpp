#include "roil/io/formats/gromacs/state_b.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "roil/model/molecules/alchemy/perturbed_terms.hpp"

namespace roil::gromacs {
namespace {

void add_changing_set(const TextLocation& location, const BondedFunction& function,
                      std::span<const int> atoms, const Numbers& a, const Numbers& b,
                      Topology& topology) {
  if (std::equal(b.begin(), b.end(), a.begin()))
    return function.add({location, atoms, a, topology.bonded});
  BondedTerms in_a, in_b;
  function.add({location, atoms, a, in_a, true});
  function.add({location, atoms, b, in_b, true});
  in_a.for_each_list([&]<class Term>(const std::vector<Term>& terms) {
    for (std::size_t k = 0; k < terms.size(); ++k) {
      // A spring that only state B has must not become a constraint of state A.
      if constexpr (std::is_same_v<Term, HarmonicBond>) {
        if (function.connects || terms[k].k != 0) topology.bonded.add(terms[k]);
      } else {
        topology.bonded.add(terms[k]);
      }
      if constexpr (PerturbableTerms::has<Term>) {
        const PerturbedTerm term = perturbed_term(terms[k], in_b.of<Term>()[k]);
        if (term.parameters[0] != term.parameters[1]) topology.state_b.terms.push_back(term);
      } else {
        note_obstacle(location,
                      fmt::format("[ {} ] of function {}", function.directive, function.number),
                      topology.state_b);
      }
    }
  });
}

}  // namespace

Numbers state_b_parameters(const Numbers& numbers, std::size_t count) {
  Numbers in_b(count);
  for (std::size_t k = 0; k < count; ++k)
    in_b[k] = numbers[count + k < numbers.size() ? count + k : k];
  return in_b;
}

void note_obstacle(const TextLocation& location, std::string_view what, StateB& state_b) {
  if (!state_b.obstacle.empty()) return;
  state_b.obstacle =
      fmt::format("{}: Roil can't change {} between the states A and B", location.text(), what);
}

void add_in_both_states(const TextLocation& location, const BondedFunction& function,
                        std::span<const int> atoms, const std::vector<Numbers>& in_a,
                        const std::vector<Numbers>& in_b, Topology& topology) {
  const auto add = [&](const Numbers& a, const Numbers& b) {
    add_changing_set(location, function, atoms, a, b, topology);
  };
  const std::size_t count = function.parameter_count;
  if (function.directive != "dihedrals" || count != 3)
    return add(in_a[0], state_b_parameters(in_b[0], count));

  // A periodic dihedral has a phase, a force constant and a multiplicity. A cosine that has no
  // match of its multiplicity in the other state fades out, or in.
  for (std::size_t k = 0; k < std::max(in_a.size(), in_b.size()); ++k) {
    const Numbers a = k < in_a.size() ? in_a[k] : Numbers{};
    const Numbers b = k < in_b.size() ? state_b_parameters(in_b[k], count) : Numbers{};
    if (!a.empty() && !b.empty() && a[2] == b[2]) {
      add(a, b);
      continue;
    }
    if (!a.empty()) add(a, {a[0], 0, a[2]});
    if (!b.empty()) add({b[0], 0, b[2]}, b);
  }
}

void drop_renamed_atoms(Topology& topology) {
  const auto row = [&](int type) {
    return std::span(&topology.lennard_jones[type * topology.type_count], topology.type_count);
  };
  const auto are_equal = [](LennardJones a, LennardJones b) {
    return a.c6 == b.c6 && a.c12 == b.c12;
  };
  std::erase_if(topology.state_b.atoms, [&](const PerturbedAtom& in_b) {
    const Atom& in_a = topology.atoms[in_b.atom];
    return in_a.charge == in_b.charge && in_a.mass == in_b.mass &&
           std::ranges::equal(row(in_a.type), row(in_b.type), are_equal);
  });
}

}  // namespace roil::gromacs
