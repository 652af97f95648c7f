#include "roil/model/molecules/bonded/queries.hpp"

#include <concepts>

namespace roil {
namespace {

template <class Term, class Harmonic>
concept Resembles = requires(const Term term) {
  { term.harmonic() } -> std::same_as<Harmonic>;
};

template <class Harmonic>
std::vector<Harmonic> harmonic_approximations(const BondedTerms& bonded) {
  std::vector<Harmonic> found;
  bonded.for_each_list([&]<class Term>(const std::vector<Term>& terms) {
    if constexpr (Resembles<Term, Harmonic>) {
      found.reserve(found.size() + terms.size());
      for (const Term& term : terms) found.push_back(term.harmonic());
    }
  });
  return found;
}

}  // namespace

bool has_energy_term(const BondedTerms& bonded, std::string_view energy_term) {
  bool found = false;
  bonded.for_each_list([&]<class Term>(const std::vector<Term>& terms) {
    if (Term::energy_term == energy_term && !terms.empty()) found = true;
  });
  return found;
}

std::vector<HarmonicBond> harmonic_bonds(const BondedTerms& bonded) {
  return harmonic_approximations<HarmonicBond>(bonded);
}

std::vector<HarmonicAngle> harmonic_angles(const BondedTerms& bonded) {
  return harmonic_approximations<HarmonicAngle>(bonded);
}

void erase_rigid_terms(BondedTerms& bonded,
                       const std::function<bool(std::span<const int> atoms)>& is_rigid) {
  bonded.for_each_list([&]<class Term>(std::vector<Term>& terms) {
    if constexpr (Resembles<Term, HarmonicBond> || Resembles<Term, HarmonicAngle> ||
                  std::is_same_v<Term, UreyBradley>) {
      std::erase_if(terms, [&](const Term& term) { return is_rigid(term.atoms); });
    }
  });
}

std::vector<LengthLimit> length_limits(const BondedTerms& bonded) {
  std::vector<LengthLimit> limits;
  bonded.for_each_list([&]<class Term>(const std::vector<Term>& terms) {
    if constexpr (HasLengthLimit<Term>) {
      limits.reserve(limits.size() + terms.size());
      for (const Term& term : terms) {
        limits.push_back({term.atoms, term.max_length, Term::name, Term::advice});
      }
    }
  });
  return limits;
}

}  // namespace roil
