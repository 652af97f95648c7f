#pragma once

// The pair potentials that decks can name, built in or added by a user's program.

#include <algorithm>
#include <bit>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "roil/model/molecules/mixing.hpp"
#include "roil/model/pair_potential.hpp"

namespace roil::pair {

/// A potential with values for its parameters.
struct Instance {
  std::function<Point(double)> curve;
  double cutoff = 0;
  /// Set if the curve is Lennard-Jones plus a constant, which the engine computes without a table.
  std::optional<SigmaEpsilon> lennard_jones;
};

/// A type that satisfies `Potential`, with its type erased.
struct Kind {
  std::string_view name;
  std::span<const Parameter> parameters;
  /// Whether the potential has `range()`, and so takes no cutoff from the deck.
  bool has_own_range;
  /// `values` has one value for each parameter.
  Instance (*make)(std::span<const double> values, double cutoff);
};

template <class P>
concept HasRange = requires(const P potential) {
  potential.range();
};

/// A potential that is Lennard-Jones plus a constant says so by giving its sigma and epsilon.
template <class P>
concept IsLennardJones = requires(const P potential) {
  potential.lennard_jones();
};

template <Potential P>
Instance make(std::span<const double> values, double cutoff) {
  std::array<double, P::parameters.size()> members{};
  std::copy_n(values.begin(), members.size(), members.begin());
  const auto potential = std::bit_cast<P>(members);
  if constexpr (HasRange<P>) cutoff = potential.range();
  Instance instance{[=](double r) { return potential.at(r, cutoff); }, cutoff};
  if constexpr (IsLennardJones<P>) instance.lennard_jones = potential.lennard_jones();
  return instance;
}

template <Potential P>
constexpr Kind kind{P::name, P::parameters, HasRange<P>, make<P>};

/// Every potential that a deck may name.
std::span<const Kind> kinds();

/// Registers a potential. It replaces any of the same name, so a user's program keeps working when
/// a later release adds that name.
void add_kind(const Kind& added);

/// Returns null if no potential has that name.
const Kind* find_kind(std::string_view name);

}  // namespace roil::pair
