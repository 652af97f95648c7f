#pragma once

#include "md/systems.hpp"

namespace roil::testing {

/// A face-centred alloy of two made-up metals, in reduced units, whose tables hold `Metal`'s forms.
Sample alloy(std::array<int, 3> cells);

struct Metal {
  static constexpr double cutoff = 1.9;
  static double embedding(int type, double density);
  static double density(int source, int receiver, double r);
  static double pair(int a, int b, double r);
};

/// Diamond silicon in eV and Å, under the published parameters. With `mixed`, every other atom is
/// of a second, made-up kind.
Sample tersoff_silicon(int cells, bool mixed);
Sample stillinger_weber_silicon(int cells, bool mixed);

}  // namespace roil::testing
