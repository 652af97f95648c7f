#pragma once

// mdsim as a program for the driver.

#include "roil/driver/program.hpp"
#include "roil/mdsim/setup/feature.hpp"

namespace roil::mdsim {

/// With `one`, a deck's windows are left out: the solver is a MolecularSolver, in the first window.
enum class Replicas { as_in_deck, one };

/// `features` outlives the result.
driver::Program make_program(const Features& features, Replicas replicas = Replicas::as_in_deck);

}  // namespace roil::mdsim
