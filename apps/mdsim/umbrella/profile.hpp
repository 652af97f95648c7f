#pragma once

#include <string>

#include "roil/mdsim/features/bias/variables.hpp"
#include "roil/mdsim/windows/windows.hpp"

namespace roil::mdsim {

/// The free energy along the variable of umbrella windows, in bins.
struct UmbrellaProfile {
  Column variable;
  bool is_periodic;
  int bins;
  UnitSystem units;

  std::string file_name() const;
  /// The variable is the samples' first value.
  void write(const WindowResults& results) const;
};

}  // namespace roil::mdsim
