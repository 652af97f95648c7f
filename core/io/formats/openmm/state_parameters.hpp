#pragma once

// The check that a State was saved with the global parameters that its System is read with.

#include <filesystem>

namespace roil::openmm {

/// A System is read with the defaults of its global parameters. Throws InputError if `state` was
/// saved with other values, as a window of an umbrella or alchemical run is.
void require_default_parameters(const std::filesystem::path& system,
                                const std::filesystem::path& state);

}  // namespace roil::openmm
