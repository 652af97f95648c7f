#pragma once

// `forces.pair` and `forces.mixing`: potentials between types of atom. A stage may have a `pair`
// list too.

#include <optional>

#include "roil/io/deck/deck.hpp"
#include "roil/mdsim/setup/inputs.hpp"

namespace roil::mdsim {

deck::Key pair_key();

std::optional<Mixing> read_mixing(const deck::Deck& deck);

/// Reads a `pair` list, and the tables that it names. Throws InputError.
PairPotentials read_pair_potentials(const deck::Value& list, const deck::Deck& deck,
                                    const Topology& topology, const SystemFiles& files);

/// Gives the system the potentials of `forces.pair`, once it has its charges and any many-body
/// potential. Throws InputError if nothing at all says what acts between its atoms.
void add_pair_potentials(const deck::Deck& deck, Inputs& inputs);

/// Whether an item of `forces.pair` takes its cutoff from `forces.cutoff`.
bool pairs_take_common_cutoff(const deck::Deck& deck);

}  // namespace roil::mdsim
