#pragma once

// The file that `--forces` names: a row "fx fy fz" for each atom.

#include <ios>
#include <string>
#include <vector>

#include "roil/model/vec3.hpp"

namespace roil::mdsim {

/// The only file that may be replaced is one that holds forces, as an earlier call wrote them.
void refuse_to_overwrite_other_file(const std::string& path);

void write_forces(const std::string& path, const std::vector<Vec3d>& forces, double scale,
                  std::ios::openmode mode = std::ios::trunc);

}  // namespace roil::mdsim
