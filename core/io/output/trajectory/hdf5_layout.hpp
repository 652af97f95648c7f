#pragma once

#include <functional>

#include "roil/io/output/frames/hdf5_store.hpp"
#include "roil/io/output/frames/vtkhdf.hpp"
#include "roil/io/output/trajectory/contents.hpp"

// Where things are in an HDF5 trajectory; docs/trajectories.md shows the tree.
namespace roil::trajectory {

inline constexpr const char* step_path = "/particles/trajectory/position/step";
inline constexpr const char* time_path = "/particles/trajectory/position/time";

/// The H5MD group of `element`, or the file's only group of particles where that is empty.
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
  void describe(const hdf5::File& file, const std::vector<frames::Stretch>& stretches) const;

 private:
  void describe_h5md(const hdf5::File& file) const;
  void describe_vtk_steps(const hdf5::Group& steps, std::uint64_t frames) const;

  Labels labels_;
  std::vector<Series> series_;
  bool periodic_;
  Periodic periodic_axes_;
  std::string time_unit_;
};

}  // namespace roil::trajectory
