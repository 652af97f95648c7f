#pragma once

// Amber's NMR restraints: the &rst namelists of the file that an mdin names as DISANG.

#include <cstddef>
#include <filesystem>
#include <optional>
#include <vector>

#include "roil/model/molecules/settings.hpp"

namespace roil::amber {

/// Reads constant restraints on distances, angles and dihedral angles of single atoms, and refuses
/// the other kinds. CHARMM-GUI writes the word FC for the force constants, and `fc` is the number
/// that it stands for, in the file's units. Throws InputError.
std::vector<md::InternalRestraint> read_nmr_restraints(const std::filesystem::path& path,
                                                       std::size_t atom_count,
                                                       std::optional<double> fc = {});

}  // namespace roil::amber
