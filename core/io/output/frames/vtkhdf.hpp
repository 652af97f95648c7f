#pragma once

// Writes the "VTKHDF" group of an HDF5 file, as ParaView 6 reads it.

#include "roil/io/output/hdf5/file.hpp"

namespace roil::frames {

/// The first `count` multiples of `stride`, from zero.
template <class T>
std::vector<T> multiples(std::uint64_t count, std::uint64_t stride) {
  std::vector<T> values(count);
  for (std::uint64_t i = 0; i < count; ++i) values[i] = static_cast<T>(i * stride);
  return values;
}

/// Adds an axis for the components of a vector. Scalars have none.
hdf5::Shape with_components(hdf5::Shape axes, std::uint64_t components);

/// Creates the group and its subgroup "Steps". `type` is "ImageData", "PolyData" or
/// "OverlappingAMR".
hdf5::Group create_vtkhdf_group(const hdf5::File& file, const std::string& type,
                                const std::vector<double>& times);

/// Writes the cells that all frames of a "PolyData" share: the triangles, or else a vertex on each
/// point, and a line for each pair of indices in `lines`.
void write_poly_cells(const hdf5::Group& vtk, std::uint64_t frames, std::uint64_t points,
                      const std::vector<std::int32_t>& lines,
                      const std::vector<std::int32_t>& triangles);

}  // namespace roil::frames
