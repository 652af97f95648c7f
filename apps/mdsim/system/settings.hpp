#pragma once

#include "roil/mdsim/system/system.hpp"
#include "roil/model/molecules/settings.hpp"

// The engine's settings, from a deck. Whatever doesn't suit the system is an InputError.

namespace roil::mdsim {

/// The deck's keys come first, and then what the system's file states. Where the first override
/// the second, the system gets a note.
md::ForceSettings read_forces(const deck::Deck& deck, System& system);

/// The longest cutoff of pair forces.
double longest_cutoff(const md::ForceSettings& forces);

/// The key that is to blame for it.
const deck::Value& cutoff_key(const deck::Deck& deck, const md::ForceSettings& forces);

/// Throws InputError at `key` unless the box is wide enough for `cutoff`.
void require_room(const deck::Value& key, double cutoff, const System& system);

/// Takes the barostat's default `tau` out of the stages where it is to follow from their strain.
void withdraw_tau_under_strain(deck::Deck& deck);

md::Stage read_stage(const deck::Value& stage, const deck::Deck& deck, const System& system,
                     const md::ForceSettings& forces);

}  // namespace roil::mdsim
