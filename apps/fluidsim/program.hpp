#pragma once

#include "roil/driver/program.hpp"

namespace roil::fluidsim {

driver::Program program();

}  // namespace roil::fluidsim
