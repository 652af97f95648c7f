#include "roil/io/output/frames/vtkhdf.hpp"

namespace roil::frames {
namespace {

/// VTK's reader needs a group for every kind of cell, even an empty one.
void write_cells(const hdf5::Group& vtk, const std::string& kind,
                 const std::vector<std::int32_t>& points, std::uint64_t points_per_cell) {
  const std::uint64_t cells = points.size() / points_per_cell;
  const hdf5::Group group = vtk.create_group(kind);
  group.write("Connectivity", points);
  group.write("Offsets", multiples<std::int32_t>(cells + 1, points_per_cell));
  group.write("NumberOfCells", std::vector<std::int64_t>(1, cells));
  group.write("NumberOfConnectivityIds", std::vector<std::int64_t>(1, points.size()));
}

}  // namespace

hdf5::Shape with_components(hdf5::Shape axes, std::uint64_t components) {
  if (components > 1) axes.push_back(components);
  return axes;
}

hdf5::Group create_vtkhdf_group(const hdf5::File& file, const std::string& type,
                                const std::vector<double>& times) {
  hdf5::Group vtk = file.create_group("VTKHDF");
  vtk.set_integers("Version", {2, 2});
  vtk.set_text("Type", type);
  const hdf5::Group steps = vtk.create_group("Steps");
  steps.set_integer("NSteps", std::ssize(times));
  steps.write("Values", times);
  return vtk;
}

void write_poly_cells(const hdf5::Group& vtk, std::uint64_t frames, std::uint64_t points,
                      const std::vector<std::int32_t>& lines,
                      const std::vector<std::int32_t>& triangles) {
  vtk.write("NumberOfPoints", std::vector<std::int64_t>(1, points));
  // ParaView draws cells, not points: a point that is in no cell would be invisible.
  write_cells(vtk, "Vertices", multiples<std::int32_t>(triangles.empty() ? points : 0, 1), 1);
  write_cells(vtk, "Lines", lines, 2);
  write_cells(vtk, "Polygons", triangles, 3);
  write_cells(vtk, "Strips", {}, 3);
  // An offset of zero in every frame shows the same cells each time.
  vtk.constant("Steps/NumberOfParts", {frames}, 1);
  vtk.constant("Steps/PartOffsets", {frames}, 0);
  vtk.constant("Steps/CellOffsets", {frames, 4}, 0);
  vtk.constant("Steps/ConnectivityIdOffsets", {frames, 4}, 0);
}

}  // namespace roil::frames
