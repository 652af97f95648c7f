#pragma once

// What a type must provide to serve as a pair potential in mdsim. docs/extending.md has an example.

#include <array>
#include <cmath>
#include <concepts>
#include <span>
#include <string_view>

namespace roil::pair {

/// Declares one parameter of a potential. It becomes a deck key.
struct Parameter {
  /// The values that a deck may give.
  enum class Sign { positive, not_negative, any };

  std::string_view name;  ///< The key in the deck.
  /// The unit in which the potential receives the value, such as "kJ/mol nm^6". A deck may use any
  /// unit of the same dimension.
  std::string_view unit;
  std::string_view help;  ///< A phrase for `explain`, such as "the depth of the well".
  Sign sign = Sign::positive;
};

/// The energy E(r) and the force -dE/dr at one distance. A positive force is repulsive.
struct Point {
  double energy, force;
};

/// A potential is a struct with a `name` for decks, an array of `parameters`, one double member for
/// each parameter in the same order, and no other data.
///
/// `at(r, cutoff)` works in nm and kJ/mol, or in reduced units. It runs only on the host, where the
/// engine tabulates it. A potential whose parameters fix its cutoff, as WCA's do, may also have
/// `range()`. Its energy must be zero at that distance.
template <class P>
concept Potential = requires(const P potential, double r, double cutoff) {
  { P::name } -> std::convertible_to<std::string_view>;
  { P::parameters } -> std::convertible_to<std::span<const Parameter>>;
  { potential.at(r, cutoff) } -> std::same_as<Point>;
}
&&sizeof(P) == P::parameters.size() * sizeof(double);

}  // namespace roil::pair
