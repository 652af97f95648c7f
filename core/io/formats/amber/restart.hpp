#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace roil::amber {

/// What either form of coordinate file holds, in angstroms, picoseconds and degrees.
struct Restart {
  std::vector<double> positions;   ///< x, y and z of each atom.
  std::vector<double> velocities;  ///< Likewise, or empty.
  std::vector<double> cell;        ///< Three lengths and three angles, or empty.
  std::string cell_place;          ///< The file and the line or variable of the cell, for messages.
};

/// Throws InputError, with a message that starts with `place`, if the two counts differ.
void check_atom_count(std::string_view place, std::size_t found, std::size_t expected);

// `path` serves the messages; the file's content is already in memory.
Restart parse_text_restart(const std::string& path, std::string_view text, std::size_t atom_count);
Restart parse_netcdf_restart(const std::string& path, std::span<char> bytes,
                             std::size_t atom_count);

}  // namespace roil::amber
