#include "roil/mdsim/simulation/forces_file.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>

#include <fmt/core.h>

#include "roil/io/output/files/durable_file.hpp"
#include "roil/model/errors.hpp"

namespace roil::mdsim {
namespace {

std::string format_force(const Vec3d& force) {
  return fmt::format("{} {} {}\n", force.x, force.y, force.z);
}

}  // namespace

void refuse_to_overwrite_other_file(const std::string& path) {
  if (!std::filesystem::is_regular_file(path)) return;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    Vec3d force{};
    std::istringstream(line) >> force.x >> force.y >> force.z;
    if (line + '\n' == format_force(force)) continue;
    throw InputError(fmt::format(
        "--forces {}: there is a file which holds no forces from Roil; name another", path));
  }
}

void write_forces(const std::string& path, const std::vector<Vec3d>& forces, double scale,
                  std::ios::openmode mode) {
  std::string rows;
  for (const Vec3d& force : forces) {
    rows += format_force({force.x * scale, force.y * scale, force.z * scale});
  }
  with_output_errors(path, [&] { write_bytes(path, rows, mode); });
}

}  // namespace roil::mdsim
