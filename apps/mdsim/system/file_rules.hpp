#pragma once

#include "roil/mdsim/system/system.hpp"

// What a file asks for or leaves open, so that the deck must speak. Each throws InputError, with
// the line to add.
namespace roil::mdsim {

/// A missing box doesn't tell vacuum from implicit solvent or a lost last line. Call it before the
/// periodic axes are settled.
void require_stated_box(const deck::Deck& deck, const System& system);

/// A file's barostat or thermostat needs one in a stage, or `system.ignore`.
void require_stated_couplings(const deck::Deck& deck, System& system);

/// An OpenMM State must have the global parameters with which its System was read.
void require_default_parameters(const deck::Deck& deck, const System& system);

/// Refuses the terms that Roil would take to a nearer image than their file's engine does.
void refuse_far_arms(const deck::Deck& deck, const System& system);

/// Divides all Coulomb forces by the deck's `permittivity`, which Martini needs.
void apply_permittivity(const deck::Deck& deck, System& system);

}  // namespace roil::mdsim
