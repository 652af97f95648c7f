#pragma once

// The parts of a "VTKHDF" group, as ParaView 6 reads them.

#include "roil/io/output/hdf5/file.hpp"

namespace roil::frames {

/// 0, `stride`, twice that, and so on.
template <class T>
std::vector<T> multiples(std::uint64_t count, std::uint64_t stride) {
  std::vector<T> values(count);
  for (std::uint64_t i = 0; i < count; ++i) values[i] = static_cast<T>(i * stride);
  return values;
}

/// Adds an axis for the components of a vector. Scalars have none.
hdf5::Shape with_components(hdf5::Shape axes, std::uint64_t components);

/// Makes the group, with its "Steps".
hdf5::Group start_vtkhdf(const hdf5::File& file, const std::string& type,
                         const std::vector<double>& times);

/// The cells that all frames of a "PolyData" share: a vertex on each point unless there are
/// triangles, and a line for every two of `lines`.
void describe_poly_cells(const hdf5::Group& vtk, std::uint64_t frames, std::uint64_t points,
                         const std::vector<std::int32_t>& lines,
                         const std::vector<std::int32_t>& triangles);

}  // namespace roil::frames
