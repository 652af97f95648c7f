#pragma once

// The layout of an HDF5 trajectory, which is valid H5MD and valid VTKHDF at once.
// docs/mdsim/trajectories.md shows the tree.

#include <functional>

#include "roil/io/output/frames/hdf5_store.hpp"
#include "roil/io/output/frames/vtkhdf.hpp"
#include "roil/io/output/trajectory/contents.hpp"

namespace roil::trajectory {

inline constexpr const char* step_path = "/particles/trajectory/position/step";
inline constexpr const char* time_path = "/particles/trajectory/position/time";

/// The path of an H5MD element, such as "position". An empty name gives the particles group itself.
std::string particles_path(const std::string& element = "");

using SeriesValues = std::function<const std::vector<float>&(const StoredFrame&)>;

/// A list of vectors or scalars that each frame has.
struct Series {
  std::string element;   ///< Its H5MD name.
  std::string vtk_kind;  ///< "PointData" or "FieldData"; empty for the points themselves.
  std::string vtk_name;
  std::uint64_t vectors;
  std::string unit;
  SeriesValues values;
  std::uint64_t components = 3;

  std::string path() const { return particles_path(element) + "/value"; }
  frames::Series stored() const { return {path(), frames::with_components({vectors}, components)}; }
};

class Layout {
 public:
  Layout(const Topology& topology, const TrajectorySettings& settings);

  const std::vector<Series>& series() const { return series_; }

  /// Turns a file that has steps, times and frames into valid H5MD and VTKHDF.
  void write_metadata(const hdf5::File& file, const std::vector<frames::Segment>& segments) const;

 private:
  void write_h5md_metadata(const hdf5::File& file) const;
  void write_vtk_steps(const hdf5::Group& steps, std::uint64_t frames) const;

  Labels labels_;
  std::vector<Series> series_;
  bool periodic_;
  Periodic periodic_axes_;
  std::string time_unit_;
};

}  // namespace roil::trajectory
