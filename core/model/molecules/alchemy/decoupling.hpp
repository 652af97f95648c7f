#pragma once

// Turns off what acts between some molecules and the rest, as GROMACS's `couple-moltype` does.

#include <array>
#include <vector>

#include "roil/model/molecules/alchemy/alchemy.hpp"

namespace roil {

struct Decoupling {
  struct Interactions {
    bool vdw, coulomb;
  };

  /// Whole molecules, in ascending order.
  std::vector<int> atoms;
  /// What acts in the states A and B.
  std::array<Interactions, 2> ends{{{true, true}, {false, false}}};
  /// Whether the pairs within a molecule change too. Otherwise they stay as they are in vacuum.
  /// Its 1-4 pairs stay in any case.
  bool is_intramolecular = false;
};

/// Adds the atoms and their pairs to `alchemy`. `cutoff` is that of the pair forces. Throws
/// InputError if they are too many, cut a molecule, or have a state B already.
void decouple(const Decoupling& decoupling, const Frame& frame, Periodic periodic, double cutoff,
              const Topology& topology, Alchemy& alchemy);

/// Throws InputError if so many alchemical atoms are past the limit.
void require_few_alchemical_atoms(std::size_t count);

}  // namespace roil
