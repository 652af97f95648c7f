#pragma once

#include <vector>

namespace roil {

template <class Term>
struct TermList {
  std::vector<Term> terms;
};

/// One vector for each of several types. Base classes compile faster than a std::tuple, which
/// counts in a header that nearly every file includes.
template <class... Terms>
class TermLists : TermList<Terms>... {
 public:
  template <class Term>
  std::vector<Term>& of() {
    return TermList<Term>::terms;
  }
  template <class Term>
  const std::vector<Term>& of() const {
    return TermList<Term>::terms;
  }

  template <class Term>
  void add(const Term& term) {
    of<Term>().push_back(term);
  }

  /// Calls `visit(vector)` for each type, in the order of `Terms`.
  template <class Visit>
  void for_each_list(Visit visit) {
    (visit(of<Terms>()), ...);
  }
  template <class Visit>
  void for_each_list(Visit visit) const {
    (visit(of<Terms>()), ...);
  }
};

}  // namespace roil
