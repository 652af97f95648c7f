#pragma once

// `strain`: stretches the box at a constant engineering strain rate, like LAMMPS's `fix deform`.

#include <optional>

#include "roil/io/deck_value.hpp"
#include "roil/model/molecules/prepare/system.hpp"
#include "roil/model/molecules/settings.hpp"

namespace roil::mdsim {

/// The stage's strain, if it has one. `dynamics` gives the stage's length. Throws InputError.
std::optional<md::Strain> read_strain(const deck::Value& stage, const md::Dynamics& dynamics,
                                      const MolecularSystem& system);

}  // namespace roil::mdsim
