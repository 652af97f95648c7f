#pragma once

// From a topology's states A and B to an Alchemy. All states share their masses and constraints, so
// that they differ in the potential energy alone.

#include <functional>

#include "roil/model/molecules/alchemy/alchemy.hpp"

namespace roil {

/// Gives each atom the larger of its two masses. No free energy of binding or solvation depends on
/// the masses.
void use_larger_masses(Topology& topology);

/// Calls `constrain`, and hides from it the bonds that must stay flexible: those whose length
/// changes, and changing springs that are no chemical bonds.
void constrain_both_states(Topology& topology, const std::function<void()>& constrain);

/// Moves all that changes out of the topology, whose constraints are final. Throws InputError if
/// Roil can't make one of the changes.
void take_end_states(Topology& topology, Alchemy& alchemy);

}  // namespace roil
