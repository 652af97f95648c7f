// The frames of a plain or extended XYZ file.

#include <utility>

#include "roil/io/formats/trajectory/readers.hpp"
#include "roil/io/formats/xyz/header.hpp"

namespace roil::trajectory {

void read_xyz_frames(const TrajectoryInput& input, const FrameVisitor& visit) {
  TextFile file(input.path);
  while (const auto count = file.next_record()) {
    if (count->size() != 1 || (*count)[0].find_first_not_of("0123456789") != std::string::npos)
      count->fail("expected a frame of XYZ, or a file in XTC, TRR, DCD, NetCDF, HDF5 or VTK XML");
    require_atoms(input, count->integer(0));
    const xyz::Header header(file, file.line("a frame's second line"));
    const xyz::Header::Column* column = header.column({"pos", "positions"}, {3});
    if (!column) header.location().fail("'Properties' must have 'pos'");
    CoordinateFile coordinates;
    for (std::size_t atom = 0; atom < input.atoms; ++atom) {
      coordinates.frame.positions.push_back(
          file.split(file.line("the frame's last atom")).vector(column->first) *
          angstrom_unit(input));
    }
    if (!header.setting("lattice").empty()) header.read_cell(angstrom_unit(input), coordinates);
    TrajectoryFrame read{std::move(coordinates.frame)};
    if (const std::string step = header.setting("step"); !step.empty())
      read.step = static_cast<std::int64_t>(header.location().real(step));
    if (const std::string time = header.setting("time"); !time.empty())
      read.time = header.location().real(time);
    visit(std::move(read));
  }
}

}  // namespace roil::trajectory
