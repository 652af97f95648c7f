// DCD: Fortran records in the machine's byte order, each between two copies of its size.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>
#include <utility>

#include "roil/io/formats/trajectory/readers.hpp"
#include "roil/model/errors.hpp"

namespace roil::trajectory {
namespace {

template <class T>
std::vector<T> reinterpret_bytes(const std::string& bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  if (!values.empty()) std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
  return values;
}

/// A record of `count` values, or of any number.
template <class T>
std::vector<T> read_fortran_record(BinaryInput& file, std::optional<std::size_t> count) {
  const std::string size = file.bytes(4);
  std::vector<T> values =
      reinterpret_bytes<T>(file.bytes(reinterpret_bytes<std::uint32_t>(size).front()));
  if (file.bytes(4) != size || values.size() != count.value_or(values.size()))
    throw InputError("is damaged");
  return values;
}

/// The record has a, gamma, b, beta, alpha and c. The angles are cosines, or in degrees.
std::optional<Box> dcd_box(const std::vector<double>& cell, double unit) {
  const Vec3d lengths = Vec3d{cell[0], cell[2], cell[5]} * unit;
  if (lengths == Vec3d{}) return std::nullopt;
  Vec3d angles{cell[4], cell[3], cell[1]};
  const bool has_cosines = std::max({angles.x, angles.y, angles.z}) <= 1;
  for (int k = 0; k < 3; ++k)
    angles[k] = has_cosines ? std::acos(angles[k]) : angles[k] * std::numbers::pi / 180;
  return Box::from_lengths_and_angles(lengths, angles);
}

}  // namespace

void read_dcd_frames(const TrajectoryInput& input, const FrameVisitor& visit) {
  constexpr double picoseconds_per_akma_time = 0.04888821;
  enum Word { first_step = 2, interval, fixed_atoms = 9, timestep, has_cell, word_count = 21 };
  BinaryInput file(input.path);
  const auto header = read_fortran_record<std::int32_t>(file, word_count);
  if (header[fixed_atoms] != 0) throw InputError("leaves out fixed atoms; all atoms are needed");
  float step_length = 0;
  std::memcpy(&step_length, &header[timestep], sizeof step_length);
  read_fortran_record<char>(file, std::nullopt);  // The title.
  require_atoms(input, read_fortran_record<std::int32_t>(file, 1).front());

  for (std::int64_t step = header[first_step]; !file.at_end(); step += header[interval]) {
    TrajectoryFrame read{
        .step = step, .time = static_cast<double>(step) * step_length * picoseconds_per_akma_time};
    if (header[has_cell] != 0)
      read.frame.box = dcd_box(read_fortran_record<double>(file, 6), angstrom_unit(input));
    read.frame.positions.resize(input.atoms);
    for (int axis = 0; axis < 3; ++axis) {
      const std::vector<float> values = read_fortran_record<float>(file, input.atoms);
      for (std::size_t atom = 0; atom < input.atoms; ++atom)
        read.frame.positions[atom][axis] = values[atom] * angstrom_unit(input);
    }
    visit(std::move(read));
  }
}

}  // namespace roil::trajectory
