#include "roil/io/formats/amber/restart.hpp"

#include <filesystem>
#include <optional>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "roil/io/formats/amber/amber.hpp"
#include "roil/io/formats/amber/units.hpp"
#include "roil/io/formats/common/unit_cell.hpp"
#include "roil/io/formats/common/units.hpp"
#include "roil/io/text/encoding.hpp"
#include "roil/io/text/text_file.hpp"
#include "roil/model/errors.hpp"

namespace roil::amber {
namespace {

std::vector<Vec3d> vectors_from(const std::vector<double>& values) {
  std::vector<Vec3d> vectors(values.size() / 3);
  for (std::size_t i = 0; i < vectors.size(); ++i) {
    vectors[i] = Vec3d{values[3 * i], values[3 * i + 1], values[3 * i + 2]} * angstrom;
  }
  return vectors;
}

std::optional<Box> box_from(const Restart& restart) {
  const std::vector<double>& cell = restart.cell;
  if (cell.empty()) return std::nullopt;
  const Vec3d lengths{cell[0], cell[1], cell[2]}, angles{cell[3], cell[4], cell[5]};
  // Some programs write a cell of no size for a system in vacuum.
  if (lengths == Vec3d{}) return std::nullopt;

  const Box box = Box::from_lengths_and_angles(lengths * angstrom, angles * degree);
  // No real cell has a sharper angle. Smaller numbers are radians, or are the velocities of a file
  // that was cut short.
  constexpr double min_angle = 5;
  bool valid = box.volume() > 0;
  for (int axis = 0; axis < 3; ++axis) {
    valid =
        valid && lengths[axis] > 0 && angles[axis] > min_angle && angles[axis] < 180 - min_angle;
  }
  if (!valid) {
    throw InputError(
        fmt::format("{}: {} are not the three lengths and the three angles, in degrees, of a box",
                    restart.cell_location, fmt::join(cell, ", ")));
  }
  return box.reduced();
}

}  // namespace

bool is_netcdf(std::string_view bytes) {
  const std::string_view start = bytes.substr(0, 4);
  return start == "CDF\x01" || start == "CDF\x02" || start == "CDF\x05" || start == "\x89HDF";
}

Frame read_coordinates(const std::filesystem::path& path, std::size_t atom_count) {
  const std::string name = path.string();
  std::string bytes = read_text(path);
  const Restart restart = is_netcdf(bytes)
                              ? parse_netcdf_restart(name, bytes, atom_count)
                              : parse_text_restart(name, decode_text(bytes, name), atom_count);
  return {vectors_from(restart.positions), vectors_from(restart.velocities), box_from(restart)};
}

std::string restart_text(const Frame& frame) {
  std::string text = fmt::format("Written by Roil\n{:5}{:15.7e}\n", frame.positions.size(), 0.0);
  const auto add = [&](const std::vector<Vec3d>& vectors, double unit) {
    for (std::size_t i = 0; i < vectors.size(); ++i) {
      for (int axis = 0; axis < 3; ++axis) {
        // A coordinate too large for its field loses decimals, so that the columns stay aligned.
        text += fmt::format("{:12.7f}", vectors[i][axis] / unit).substr(0, 12);
      }
      if (i % 2 == 1 || i + 1 == vectors.size()) text += '\n';
    }
  };
  add(frame.positions, angstrom);
  add(frame.velocities, angstrom * time_units_per_ps);
  if (const auto& box = frame.box) {
    add({Vec3d{norm(box->a), norm(box->b), norm(box->c)} / angstrom, cell_angles(*box)}, 1);
  }
  return text;
}

}  // namespace roil::amber
