#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>

#include "roil/model/molecules/settings.hpp"

namespace roil::md {

/// The settings that a Context chooses by itself, for reports.
struct Plan {
  struct Pme {
    double splitting;  ///< Beta in erfc(beta r) / r.
    std::array<int, 3> grid;
    int order;
  };
  std::optional<Pme> pme;  ///< None in vacuum and without charges.
  /// The pair lists' intervals in steps, and their radii. They follow the atoms' measured motion.
  int prune_interval = 0, rebuild_interval = 0;
  double inner_radius = 0, outer_radius = 0;
  /// The size of the large arrays on the device.
  std::size_t device_bytes = 0;
  /// As stated or as measured. Only a context that has begun a stage has it.
  Calibration calibration;
  /// From `make_plan`: if some atoms lie too far from the origin for the precision, the message.
  std::optional<std::string> out_of_reach;
  std::optional<Pme> lj_pme;
};

}  // namespace roil::md
