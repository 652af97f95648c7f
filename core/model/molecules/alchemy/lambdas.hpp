#pragma once

#include <array>

namespace roil {

/// One number for each part of the Hamiltonian that goes from state A, at 0, to state B, at 1. It
/// holds a state's lambdas, or the derivatives by them.
struct Lambdas {
  static constexpr int count = 4;
  /// As in a deck. A context's parameters have these names after "lambda.".
  static constexpr std::array<const char*, count> names{"coulomb", "vdw", "bonded", "restraint"};

  double coulomb = 0, vdw = 0, bonded = 0, restraint = 0;

  constexpr double& operator[](int k) {
    return k == 0 ? coulomb : k == 1 ? vdw : k == 2 ? bonded : restraint;
  }
  constexpr double operator[](int k) const { return Lambdas(*this)[k]; }

  friend constexpr bool operator==(const Lambdas&, const Lambdas&) = default;
};

/// The value that lies at `lambda` on the line from `a` to `b`. It is exact at both ends.
template <class Real>
constexpr Real between_states(Real a, Real b, Real lambda) {
  return (1 - lambda) * a + lambda * b;
}

}  // namespace roil
