#pragma once

#include <array>
#include <cmath>
#include <concepts>
#include <span>
#include <string_view>

namespace roil::pair {

struct Parameter {
  enum class Sign { positive, not_negative, any };

  std::string_view name;
  std::string_view unit;  ///< The one that the model holds it in. A deck may use any that suits.
  std::string_view help;
  Sign sign = Sign::positive;
};

/// An energy, and the force that pushes two atoms apart.
struct Point {
  double energy, force;
};

/// A potential has a double for each of its `parameters`, in their order. It may also have
/// `range()`, a cutoff that follows from them and at which its energy is zero. `at` runs on the
/// host, in nm and kJ/mol or in reduced units, and the engine tabulates it.
template <class P>
concept Potential = requires(const P potential, double r, double cutoff) {
  { P::name } -> std::convertible_to<std::string_view>;
  { P::parameters } -> std::convertible_to<std::span<const Parameter>>;
  { potential.at(r, cutoff) } -> std::same_as<Point>;
}
&&sizeof(P) == P::parameters.size() * sizeof(double);

}  // namespace roil::pair
