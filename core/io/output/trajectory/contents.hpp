#pragma once

// The data of a trajectory in the form that HDF5 and VTK XML store.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "roil/io/output/trajectory/writer.hpp"

namespace roil::trajectory {

/// A frame in the file's units. Vectors are flattened; what the file doesn't store is empty.
struct StoredFrame {
  std::int64_t step = 0;
  double time = 0;
  std::vector<float> positions, velocities;
  std::vector<float> box;  ///< The edges a, b and c.
  std::vector<std::vector<float>> columns;

  /// Reuses the memory of the frame before.
  void assign(std::int64_t new_step, double model_time, const Frame& frame,
              const AtomValues& values, const TrajectorySettings& settings);
};

/// The data that is the same in all frames: bonds, names, types and residues.
struct Labels {
  explicit Labels(const Topology& topology);

  std::uint64_t atoms;
  std::vector<std::int32_t> bonds;  ///< Two atom indices per bond.
  std::map<std::string, std::vector<std::int32_t>> per_atom;
  /// ParaView reads no text per atom from VTKHDF. So the distinct names are listed here, and
  /// `per_atom` has indices into the lists, which also serve for colouring and thresholds.
  std::map<std::string, std::vector<std::string>> name_lists;
};

}  // namespace roil::trajectory
