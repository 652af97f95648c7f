#pragma once

// fluidsim as a program for the driver.

#include "roil/driver/program.hpp"

namespace roil::fluidsim {

driver::Program program();

}  // namespace roil::fluidsim
