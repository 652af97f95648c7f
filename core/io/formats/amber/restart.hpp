#pragma once

// What Amber's text and NetCDF restarts share.

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace roil::amber {

/// A restart's contents, in angstroms, picoseconds and degrees.
struct Restart {
  std::vector<double> positions;   ///< x, y and z of each atom.
  std::vector<double> velocities;  ///< In the same order, or empty.
  std::vector<double> cell;        ///< Three lengths and three angles, or empty.
  std::string cell_location;       ///< The file and the line or variable of the cell, for messages.
};

// Both parse a file that is already in memory, and need `path` only for messages.
Restart parse_text_restart(const std::string& path, std::string_view text, std::size_t atom_count);
Restart parse_netcdf_restart(const std::string& path, std::span<char> bytes,
                             std::size_t atom_count);

}  // namespace roil::amber
