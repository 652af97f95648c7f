#pragma once

// State B of a topology for free energies. A line may give B's parameters after A's.

#include <string_view>
#include <vector>

#include "roil/io/formats/gromacs/bonded_functions.hpp"
#include "roil/io/formats/gromacs/force_field.hpp"

namespace roil::gromacs {

/// The `count` parameters of state B: those that follow A's in `numbers`, and A's for the rest.
Numbers state_b_parameters(const Numbers& numbers, std::size_t count);

/// Keeps the first of the changes that Roil can't make. It matters only in an alchemical run.
void note_obstacle(const TextLocation& location, std::string_view what, StateB& state_b);

/// Adds a line's terms to state A, and those that change to state B too. A dihedral may have
/// several sets of parameters in each state.
void add_in_both_states(const TextLocation& location, const BondedFunction& function,
                        std::span<const int> atoms, const std::vector<Numbers>& in_a,
                        const std::vector<Numbers>& in_b, Topology& topology);

/// Drops the atoms whose type only changes its name. The Lennard-Jones table must be complete.
void drop_renamed_atoms(Topology& topology);

}  // namespace roil::gromacs
