#pragma once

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
  /// Where the curve is one of Lennard-Jones, but for a constant.
  std::optional<SigmaEpsilon> lennard_jones;
};

struct Kind {
  std::string_view name;
  std::span<const Parameter> parameters;
  /// It takes no cutoff, and its energy ends at zero.
  bool has_own_range;
  /// Takes a value for each parameter.
  Instance (*make)(std::span<const double> values, double cutoff);
};

template <class P>
concept HasRange = requires(const P potential) {
  potential.range();
};

/// Such a potential needs no table.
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

/// It takes the place of any of its name, so a later release's potentials break no user's program.
void add_kind(const Kind& own);

/// Null if there is none of that name.
const Kind* find_kind(std::string_view name);

}  // namespace roil::pair
