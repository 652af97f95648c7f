#pragma once

// dhdl.xvg: a window's samples as GROMACS writes them, which alchemlyb and `gmx bar` read.

#include <vector>

#include "roil/mdsim/windows/windows.hpp"
#include "roil/model/molecules/alchemy/lambdas.hpp"

namespace roil::mdsim {

/// For samples whose values are the derivatives by the four lambdas.
Windows::Export dhdl_file(const std::vector<Lambdas>& states, const UnitSystem& units,
                          double boltzmann);

}  // namespace roil::mdsim
