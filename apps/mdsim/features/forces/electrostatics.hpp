#pragma once

// `forces.electrostatics`: Coulomb forces, by PME or by a reaction field.

#include "roil/io/deck/deck.hpp"
#include "roil/model/molecules/prepare/description.hpp"

namespace roil::mdsim {

/// Whether the deck asks for Coulomb forces, by `forces.electrostatics` or by a type's charge.
bool asks_for_electrostatics(const deck::Deck& deck);

OptionalSetting<ElectrostaticsSettings::Method> read_electrostatics_method(const deck::Deck& deck);

}  // namespace roil::mdsim
