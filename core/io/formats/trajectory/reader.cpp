#include "roil/io/formats/trajectory/reader.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "roil/io/formats/trajectory/readers.hpp"
#include "roil/io/text/text_file.hpp"
#include "roil/model/errors.hpp"

namespace roil {
namespace trajectory {
namespace {

std::uint64_t from_big_endian(std::string_view bytes) {
  std::uint64_t word = 0;
  for (const char byte : bytes) word = word << 8 | static_cast<std::uint8_t>(byte);
  return word;
}

Reader* choose_reader(const std::filesystem::path& path) {
  using namespace std::string_view_literals;
  const std::pair<std::string_view, Reader*> signatures[] = {
      {"\0\0\x07\xcb"sv, read_xtc_frames}, {"\0\0\x07\xc9"sv, read_trr_frames},
      {"T\0\0\0CORD"sv, read_dcd_frames},  {"CDF"sv, read_netcdf_frames},
      {"\x89HDF"sv, read_hdf5_frames},     {"<"sv, read_vtk_frames}};
  for (const auto& [start, reader] : signatures) {
    if (file_starts_with(path, start)) return reader;
  }
  return read_xyz_frames;
}

}  // namespace

void require_atoms(const TrajectoryInput& input, std::int64_t found) {
  if (found == static_cast<std::int64_t>(input.atoms)) return;
  throw InputError(fmt::format("has {} atoms, but the system has {}; all of them are needed", found,
                               input.atoms));
}

std::vector<Vec3d> to_vectors(std::span<const double> numbers, double scale) {
  std::vector<Vec3d> vectors(numbers.size() / 3);
  for (std::size_t k = 0; k < vectors.size(); ++k)
    vectors[k] = Vec3d{numbers[3 * k], numbers[3 * k + 1], numbers[3 * k + 2]} * scale;
  return vectors;
}

void set_edges(const std::vector<Vec3d>& edges, Frame& frame) {
  if (edges.size() != 3) throw InputError("its box is not three vectors");
  if (edges != std::vector<Vec3d>(3)) frame.box = Box{edges[0], edges[1], edges[2]};
}

BinaryInput::BinaryInput(const std::filesystem::path& path)
    : file_(path, std::ios::binary), left_(file_size(path)) {}

std::string BinaryInput::bytes(std::uint64_t count) {
  if (count > left_) throw InputError("the file is cut short");
  std::string read(count, '\0');
  if (!file_.read(read.data(), std::ssize(read))) throw InputError("the file can't be read");
  left_ -= count;
  return read;
}

std::int32_t BinaryInput::integer() { return static_cast<std::int32_t>(from_big_endian(bytes(4))); }

std::vector<double> BinaryInput::reals(std::uint64_t count, std::uint64_t size) {
  const std::string read = bytes(count * size);
  std::vector<double> values(count);
  for (std::size_t k = 0; k < count; ++k) {
    const std::uint64_t word = from_big_endian(std::string_view(read).substr(k * size, size));
    values[k] = size == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(word))
                          : std::bit_cast<double>(word);
  }
  return values;
}

}  // namespace trajectory

void read_trajectory(const TrajectoryInput& input, const FrameVisitor& visit) {
  const std::string name = input.path.string();
  if (!is_regular_file(input.path)) throw InputError(name + ": there is no such file");
  trajectory::Reader* reader = trajectory::choose_reader(input.path);
  std::int64_t count = 0;
  try {
    reader(input, [&](TrajectoryFrame read) {
      const auto is_finite = [](Vec3d r) { return std::isfinite(norm_squared(r)); };
      if (!std::ranges::all_of(read.frame.positions, is_finite))
        throw InputError("a position is not finite");
      visit(std::move(read));
      ++count;
    });
  } catch (const InputError& error) {
    // A text file's messages have its line.
    if (std::string_view(error.what()).starts_with(name)) throw;
    throw InputError(fmt::format("{}: frame {}: {}", name, count + 1, error.what()));
  }
  if (count == 0) throw InputError(name + ": has no frames");
}

}  // namespace roil
