// Amber's NetCDF trajectory.

#include <array>
#include <numbers>
#include <utility>

#include <fmt/core.h>

#include "roil/io/formats/trajectory/readers.hpp"
#include "roil/model/errors.hpp"

#if ROIL_HAS_NETCDF
#include <netcdf.h>

namespace roil::trajectory {
namespace {

class NetcdfTrajectory {
 public:
  explicit NetcdfTrajectory(const std::filesystem::path& path) {
    // The library would take some relative paths for URLs.
    check(nc_open(canonical(path).c_str(), NC_NOWRITE, &id_), "header");
  }
  ~NetcdfTrajectory() { nc_close(id_); }
  NetcdfTrajectory(const NetcdfTrajectory&) = delete;
  NetcdfTrajectory& operator=(const NetcdfTrajectory&) = delete;

  std::size_t dimension(const char* name) const {
    int dimension = 0;
    std::size_t length = 0;
    check(nc_inq_dimid(id_, name, &dimension), name);
    check(nc_inq_dimlen(id_, dimension, &length), name);
    return length;
  }

  bool has(const char* name) const {
    int variable = 0;
    return nc_inq_varid(id_, name, &variable) == NC_NOERR;
  }

  /// One frame of a variable whose further dimensions have these lengths.
  std::vector<double> values(const char* name, std::size_t frame,
                             std::vector<std::size_t> shape) const {
    int variable = 0, rank = 0;
    check(nc_inq_varid(id_, name, &variable), name);
    check(nc_inq_varndims(id_, variable, &rank), name);
    shape.insert(shape.begin(), 1);
    if (rank != std::ssize(shape)) throw InputError(fmt::format("{}: has a wrong shape", name));
    std::size_t count = 1;
    for (const std::size_t length : shape) count *= length;
    std::vector<double> found(count);
    const std::array<std::size_t, 3> start{frame, 0, 0};
    check(nc_get_vara_double(id_, variable, start.data(), shape.data(), found.data()), name);
    return found;
  }

 private:
  static void check(int status, const char* part) {
    if (status != NC_NOERR) throw InputError(fmt::format("{}: {}", part, nc_strerror(status)));
  }

  int id_ = 0;
};

}  // namespace

void read_netcdf_frames(const TrajectoryInput& input, const FrameVisitor& visit) {
  const NetcdfTrajectory file(input.path);
  require_atoms(input, static_cast<std::int64_t>(file.dimension("atom")));
  for (std::size_t frame = 0; frame < file.dimension("frame"); ++frame) {
    TrajectoryFrame read;
    read.frame.positions =
        to_vectors(file.values("coordinates", frame, {input.atoms, 3}), angstrom_unit(input));
    if (file.has("time")) read.time = file.values("time", frame, {}).front();
    if (file.has("cell_lengths")) {
      read.frame.box = Box::from_lengths_and_angles(
          to_vectors(file.values("cell_lengths", frame, {3}), angstrom_unit(input)).front(),
          to_vectors(file.values("cell_angles", frame, {3}), std::numbers::pi / 180).front());
    }
    visit(std::move(read));
  }
}

}  // namespace roil::trajectory

#else

void roil::trajectory::read_netcdf_frames(const TrajectoryInput&, const FrameVisitor&) {
  throw InputError("needs the NetCDF library; build Roil with -DROIL_NETCDF=ON");
}

#endif
