// Amber's NetCDF restart.

#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "roil/io/formats/amber/restart.hpp"
#include "roil/io/formats/common/file_contents.hpp"
#include "roil/model/errors.hpp"

#if ROIL_HAS_NETCDF
#include <netcdf.h>
#include <netcdf_mem.h>

namespace roil::amber {
namespace {

/// A NetCDF file that is opened from memory, since it may have been gzipped. The bytes must outlive
/// it.
class NetcdfFile {
 public:
  NetcdfFile(std::string path, std::span<char> bytes) : path_(std::move(path)) {
    check(nc_open_mem("restart", NC_NOWRITE, bytes.size(), bytes.data(), &id_), "header");
  }
  ~NetcdfFile() { nc_close(id_); }
  NetcdfFile(const NetcdfFile&) = delete;
  NetcdfFile& operator=(const NetcdfFile&) = delete;

  std::optional<std::size_t> dimension(const char* name) const {
    int dimension = 0;
    if (nc_inq_dimid(id_, name, &dimension) != NC_NOERR) return std::nullopt;
    return length(dimension, name);
  }

  /// The `count` values of a variable times its scale factor, or nothing if there is none.
  std::vector<double> variable(const char* name, std::size_t count) const {
    int variable = 0;
    if (nc_inq_varid(id_, name, &variable) != NC_NOERR) return {};
    if (const std::size_t found = size(variable, name); found != count) {
      fail(name, fmt::format("expected {} values, but found {}", count, found));
    }
    std::vector<double> values(count);
    check(nc_get_var_double(id_, variable, values.data()), name);
    const double scale = scale_factor(variable, name);
    for (std::size_t i = 0; i < count; ++i) {
      if (!std::isfinite(values[i] * scale)) {
        fail(name, fmt::format("value {} is NaN or infinite", i + 1));
      }
      if (values[i] == NC_FILL_DOUBLE) fail(name, fmt::format("value {} was never written", i + 1));
      values[i] *= scale;
    }
    return values;
  }

  [[noreturn]] void fail(std::string_view part, std::string_view cause) const {
    throw InputError(fmt::format("{}: {}: {}", path_, part, cause));
  }

 private:
  std::size_t length(int dimension, const char* name) const {
    std::size_t length = 0;
    check(nc_inq_dimlen(id_, dimension, &length), name);
    return length;
  }

  std::size_t size(int variable, const char* name) const {
    int rank = 0;
    check(nc_inq_varndims(id_, variable, &rank), name);
    std::vector<int> dimensions(rank);
    check(nc_inq_vardimid(id_, variable, dimensions.data()), name);
    std::size_t product = 1;
    for (const int dimension : dimensions) product *= length(dimension, name);
    return product;
  }

  double scale_factor(int variable, const char* name) const {
    std::size_t count = 0;
    if (nc_inq_attlen(id_, variable, "scale_factor", &count) != NC_NOERR) return 1;
    if (count != 1) fail(name, "its scale_factor is not one number");
    double factor = 1;
    check(nc_get_att_double(id_, variable, "scale_factor", &factor), name);
    return factor;
  }

  void check(int status, std::string_view part) const {
    // NetCDF's own error codes are negative. It reports a read past the end as a system error.
    if (status > 0) fail(part, "the NetCDF file is cut short");
    if (status < 0) {
      fail(part, fmt::format("the file is damaged or cut short ({})", nc_strerror(status)));
    }
  }

  std::string path_;
  int id_ = 0;
};

}  // namespace

Restart parse_netcdf_restart(const std::string& path, std::span<char> bytes,
                             std::size_t atom_count) {
  const NetcdfFile file(path, bytes);
  if (file.dimension("frame")) {
    file.fail("frame",
              "this is a trajectory, not a restart; have cpptraj write one frame as a restart");
  }
  const auto atoms = file.dimension("atom");
  if (!atoms) file.fail("atom", "there is no such dimension, so this is not an Amber restart");
  check_atom_count(path, *atoms, atom_count);

  Restart restart{.positions = file.variable("coordinates", 3 * atom_count),
                  .velocities = file.variable("velocities", 3 * atom_count),
                  .cell = file.variable("cell_lengths", 3),
                  .cell_location = path + ": cell_lengths and cell_angles"};
  if (restart.positions.empty()) file.fail("coordinates", "the variable is missing");
  if (!restart.cell.empty()) {
    const std::vector<double> angles = file.variable("cell_angles", 3);
    if (angles.empty()) file.fail("cell_angles", "the variable is missing");
    restart.cell.insert(restart.cell.end(), angles.begin(), angles.end());
  }
  return restart;
}

}  // namespace roil::amber

#else

namespace roil::amber {

Restart parse_netcdf_restart(const std::string& path, std::span<char>, std::size_t) {
  throw InputError(path +
                   ": this is a NetCDF file, and Roil was configured with ROIL_NETCDF=OFF; "
                   "have cpptraj convert it to a text restart");
}

}  // namespace roil::amber

#endif
