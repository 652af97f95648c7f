#pragma once

// The reader of each format, and what they share. Their messages leave out the file and the frame.

#include <cstdint>
#include <fstream>
#include <span>
#include <string>
#include <vector>

#include "roil/io/formats/trajectory/reader.hpp"

namespace roil::trajectory {

using Reader = void(const TrajectoryInput&, const FrameVisitor&);
Reader read_xtc_frames, read_trr_frames, read_dcd_frames, read_netcdf_frames, read_hdf5_frames,
    read_xyz_frames, read_vtk_frames;

/// Throws InputError unless a file's number of atoms is the system's.
void require_atoms(const TrajectoryInput& input, std::int64_t found);

/// The model's unit of length in one that files have as the ångström, unless units are reduced.
inline double angstrom_unit(const TrajectoryInput& input) {
  return input.units.is_reduced() ? 1 : 0.1;
}

/// Makes vectors of x, y, z, x, y, z and so on.
std::vector<Vec3d> to_vectors(std::span<const double> numbers, double scale);

/// Gives the frame the box of three edges, unless they are all zero.
void set_edges(const std::vector<Vec3d>& edges, Frame& frame);

/// A binary file that is read from start to end. Reading past the end throws InputError.
class BinaryInput {
 public:
  explicit BinaryInput(const std::filesystem::path& path);

  bool at_end() const { return left_ == 0; }
  std::string bytes(std::uint64_t count);

  // These are big-endian, as in XDR.

  std::int32_t integer();
  /// Of 4 or 8 bytes each.
  std::vector<double> reals(std::uint64_t count, std::uint64_t size = 4);

 private:
  std::ifstream file_;
  std::uint64_t left_;
};

}  // namespace roil::trajectory
