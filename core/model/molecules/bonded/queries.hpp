#pragma once

// Questions about bonded terms of any kind, so that their callers need not name the kinds.

#include <array>
#include <functional>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "roil/model/molecules/bonded/registry.hpp"

namespace roil {

/// Whether any term counts in that column of the log, such as "angle".
bool has_energy_term(const BondedTerms& bonded, std::string_view energy_term);

/// The harmonic approximation of every bond that has a length at rest.
std::vector<HarmonicBond> harmonic_bonds(const BondedTerms& bonded);

/// The harmonic approximation of every angle term that has an angle at rest.
std::vector<HarmonicAngle> harmonic_angles(const BondedTerms& bonded);

/// Removes the terms that constraints replace: those bonds, angles and Urey-Bradley terms with a
/// value at rest whose atoms satisfy `is_rigid`.
void erase_rigid_terms(BondedTerms& bonded,
                       const std::function<bool(std::span<const int> atoms)>& is_rigid);

/// A bond that stops the run if it reaches `max_length`.
struct LengthLimit {
  std::array<int, 2> atoms;
  double max_length;
  std::string_view name;    ///< Such as "FENE bond".
  std::string_view advice;  ///< A sentence for the user, without its full stop.
};

/// One for each bond that has a limit, kind by kind.
std::vector<LengthLimit> length_limits(const BondedTerms& bonded);

/// The index in `length_limits` at which the bonds of the kind `Wanted` start.
template <class Wanted>
int first_length_limit(const BondedTerms& bonded) {
  int count = 0, first = 0;
  bonded.for_each_list([&]<class Term>(const std::vector<Term>& terms) {
    if (std::is_same_v<Term, Wanted>) first = count;
    if (HasLengthLimit<Term>) count += static_cast<int>(terms.size());
  });
  return first;
}

}  // namespace roil
